package dev.curfew.internal.stack;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says that a thread's stack will soon be wanted.
 *
 * <p>Before Java 19, taking another thread's stack stops every thread in the JVM, for a time that
 * grows with their number. One such pause for each of 10,000 stopped threads takes minutes. So the
 * first request to be served takes the stacks of all that are waiting, in one pause.
 */
public final class StackRequest {
  private static final boolean STOPS_THE_WORLD = Runtime.version().feature() < 19;
  private static final int MOST_IN_ONE_PAUSE = 2048;

  /** Guarded by itself. */
  private static final Set<StackRequest> WAITING = new LinkedHashSet<>();

  private static final Object ONE_PAUSE_AT_A_TIME = new Object();

  private final Thread thread;
  private volatile @Nullable WaitMark served;

  /** It does not block. {@link #take} or {@link #cancel} must follow. */
  public StackRequest(Thread thread) {
    this.thread = thread;
    if (STOPS_THE_WORLD) {
      synchronized (WAITING) {
        WAITING.add(this);
      }
    }
  }

  /** The thread as it was at some moment since this request was made. */
  public WaitMark take() {
    if (STOPS_THE_WORLD && served == null) {
      synchronized (ONE_PAUSE_AT_A_TIME) {
        if (served == null) {
          serve(withOthers());
        }
      }
    }
    WaitMark mark = served;
    return mark == null ? new WaitMark(thread) : mark;
  }

  public void cancel() {
    if (STOPS_THE_WORLD) {
      synchronized (WAITING) {
        WAITING.remove(this);
      }
    }
  }

  private List<StackRequest> withOthers() {
    synchronized (WAITING) {
      WAITING.remove(this);
      List<StackRequest> batch =
          Stream.concat(Stream.of(this), WAITING.stream().limit(MOST_IN_ONE_PAUSE - 1)).toList();
      batch.forEach(WAITING::remove);
      return batch;
    }
  }

  private static void serve(List<StackRequest> batch) {
    List<WaitMark> marks = WaitMark.ofAll(batch.stream().map(request -> request.thread).toList());
    for (int i = 0; i < batch.size(); i++) {
      batch.get(i).served = marks.get(i);
    }
  }
}
