package dev.curfew.tests.libraries;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;

/**
 * The shapes of {@link CompilersTest}. {@code KotlinShapes} and {@code ScalaShapes} mirror them.
 */
public final class Shapes {
  public void inCatch(Callable<?> work, Callable<?> cleanUp) throws Exception {
    try {
      work.call();
    } catch (IOException e) {
      cleanUp.call();
    }
  }

  public void inFinally(Callable<?> work, Callable<?> cleanUp) throws Exception {
    try {
      work.call();
    } finally {
      cleanUp.call();
    }
  }

  public Object inFinallyAfterReturn(Callable<?> work, Callable<?> cleanUp) throws Exception {
    try {
      return work.call();
    } finally {
      cleanUp.call();
    }
  }

  public void inNestedFinally(Callable<?> work, Callable<?> cleanUp) throws Exception {
    try {
      work.call();
    } finally {
      try {
        Thread.onSpinWait();
      } finally {
        cleanUp.call();
      }
    }
  }

  public void inResource(Callable<?> work, Callable<?> cleanUp) throws Exception {
    try (AutoCloseable ignored = () -> cleanUp.call()) {
      work.call();
    }
  }

  public void afterTry(Callable<?> work, Callable<?> next) throws Exception {
    try {
      work.call();
    } catch (IOException e) {
      Thread.onSpinWait();
    } finally {
      Thread.onSpinWait();
    }
    next.call();
  }

  public void backOffLoop(Callable<?> work) throws Exception {
    while (true) {
      try {
        work.call();
        return;
      } catch (IOException e) {
        Thread.sleep(3_600_000);
      }
    }
  }

  public void backOffByRecursion(Callable<?> work, long pause) throws Exception {
    try {
      work.call();
    } catch (IOException e) {
      Thread.sleep(pause);
      backOffByRecursion(work, pause);
    }
  }

  public void carefulBackOff(Callable<?> work) {
    for (int attempt = 0; attempt < 2; attempt++) {
      try {
        work.call();
        return;
      } catch (Exception e) {
        try {
          Thread.sleep(3_600_000);
        } catch (InterruptedException stopped) {
          Thread.currentThread().interrupt();
          throw new IllegalStateException(stopped);
        }
      }
    }
  }

  public void swallowingLoop(BooleanSupplier done, Runnable onInterrupt) {
    while (!done.getAsBoolean()) {
      try {
        Thread.sleep(2);
      } catch (InterruptedException e) {
        onInterrupt.run();
      }
    }
  }

  public void restoringLoop(BooleanSupplier done, Runnable onInterrupt) {
    while (!done.getAsBoolean()) {
      try {
        Thread.sleep(2);
      } catch (InterruptedException e) {
        onInterrupt.run();
        Thread.currentThread().interrupt();
      }
    }
  }

  public void loopThatRestoresLater(BooleanSupplier done, Runnable onInterrupt) {
    boolean interrupted = false;
    while (!done.getAsBoolean()) {
      try {
        Thread.sleep(2);
      } catch (InterruptedException e) {
        onInterrupt.run();
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  public void loopThatRestoresInHelpers(BooleanSupplier done, Runnable onInterrupt) {
    while (!done.getAsBoolean()) {
      pause(onInterrupt);
    }
  }

  public void pollingLoop(Runnable step) {
    while (!Thread.currentThread().isInterrupted()) {
      step.run();
    }
  }

  public void clearsTheFlagAfterwards(Runnable work) {
    work.run();
    Thread.interrupted();
  }

  private void pause(Runnable onInterrupt) {
    sleepQuietly(2, onInterrupt);
  }

  private void sleepQuietly(long millis, Runnable onInterrupt) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      onInterrupt.run();
      Thread.currentThread().interrupt();
    }
  }
}
