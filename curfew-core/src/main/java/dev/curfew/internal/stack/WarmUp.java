package dev.curfew.internal.stack;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** Judges one stack ahead of time, since the first takes long enough to make an answer late. */
public final class WarmUp {
  private static final AtomicBoolean BEGUN = new AtomicBoolean();

  private WarmUp() {}

  public static void once(Executor executor) {
    if (!BEGUN.getAndSet(true)) {
      executor.execute(WarmUp::run);
    }
  }

  private static void run() {
    Thread thread = Thread.currentThread();
    WaitMark mark = new StackRequest(thread).take();
    ClassFiles classes = new ClassFiles(thread, null);
    List<StackTraceElement> stack = mark.stack();
    for (int i = 1; i < stack.size(); i++) {
      CallSites.at(stack.get(i), stack.get(i - 1), classes);
    }
    Judgement.of(
        stack, 0, stack.size(), true, mark.activity(), classes, new SparedLibraries(List.of()));
    mark.stillHolds();
  }
}
