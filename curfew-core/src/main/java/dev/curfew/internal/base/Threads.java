package dev.curfew.internal.base;

import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Makes Curfew's threads. They inherit nothing from the thread that happens to need them, which may
 * be serving another user's request.
 */
public final class Threads {
  /** How long an idle runtime thread stays. */
  public static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(5);

  static final boolean HAVE_VIRTUAL = Runtime.version().feature() >= 21;

  private Threads() {}

  public static boolean isVirtual(Thread thread) {
    return thread.getClass() == Virtual.TYPE;
  }

  /** A thread for users' work: virtual where the JVM has them. */
  public static Thread forWork(Runnable body) {
    ThreadFactory virtual = Virtual.FACTORY;
    return virtual == null ? platform("curfew-work", body) : withOwnLoader(virtual.newThread(body));
  }

  public static Thread platform(String name, Runnable body) {
    Thread thread = new Thread(null, body, name, 0, false);
    thread.setDaemon(true);
    return withOwnLoader(thread);
  }

  /**
   * Tries again soon to start a thread, for which there was no memory. It uses the JDK's own timer,
   * since ours may be the thread that is missing.
   */
  public static void retryLater(Runnable attempt, OutOfMemoryError failure) {
    try {
      Log.limited(Level.ERROR, () -> "Could not start a thread; will retry", failure);
      CompletableFuture.delayedExecutor(10, TimeUnit.MILLISECONDS, Runnable::run).execute(attempt);
    } catch (OutOfMemoryError again) {
      // The next job or alarm tries again.
    }
  }

  private static Thread withOwnLoader(Thread thread) {
    thread.setContextClassLoader(Threads.class.getClassLoader());
    return thread;
  }

  /** Apart, since it takes longer to set up than all that a first {@code call} needs. */
  private static final class Virtual {
    static final @Nullable ThreadFactory FACTORY = HAVE_VIRTUAL ? factory() : null;
    static final @Nullable Class<?> TYPE =
        FACTORY == null ? null : FACTORY.newThread(() -> {}).getClass();

    private static ThreadFactory factory() {
      try {
        Class<?> type = Class.forName("java.lang.Thread$Builder");
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        type.getMethod("name", String.class).invoke(builder, "curfew-work");
        type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
        return (ThreadFactory) type.getMethod("factory").invoke(builder);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Thread.ofVirtual()", e);
      }
    }
  }
}
