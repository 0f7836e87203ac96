package dev.curfew.internal.thread;

import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.Registration;
import dev.curfew.Work;
import dev.curfew.internal.base.Require;
import dev.curfew.internal.base.Threads;
import dev.curfew.internal.scope.Carriers;
import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.scope.StopTarget;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A job that a scope gives to another thread. It runs even after a stop: somebody may wait for it.
 */
public final class ScopedJob implements Runnable {
  private final @Nullable Scope scope;
  private final @Nullable Snapshot context;
  private final Registration queued;
  private final Runnable job;

  private ScopedJob(
      @Nullable Scope scope, @Nullable Snapshot context, Registration queued, Runnable job) {
    this.scope = scope;
    this.context = context;
    this.queued = queued;
    this.job = job;
  }

  /** Hands a job to an executor. It is the scope's work from now, not from when it runs. */
  public static void submit(
      @Nullable Scope scope, @Nullable Snapshot context, Executor executor, Runnable job) {
    Require.present(job, "job");
    Registration queued = ScopeEntry.hold(scope, new InQueue());
    try {
      executor.execute(new ScopedJob(scope, context, queued, job));
    } catch (RuntimeException | Error e) {
      queued.close();
      throw e;
    }
  }

  /** A thread that is the scope's work while it runs. */
  public static Thread newThread(Scope scope, Runnable job) {
    Require.present(job, "job");
    Snapshot context = scope.runtime().captureContext();
    Thread thread = Threads.forWork(new ScopedJob(scope, context, Carriers.NOTHING, job));
    thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
    return thread;
  }

  @Override
  public void run() {
    Work<@Nullable Void, RuntimeException> work =
        () -> {
          queued.close();
          job.run();
          return null;
        };
    try (Registration ignored = Carriers.restore(context)) {
      ScopeEntry.<@Nullable Void, RuntimeException>work(scope, Frame.Kind.JOB, job, leave -> work);
    }
  }

  /** For a job that will never run. Returns the job as it was given. */
  Runnable drop() {
    queued.close();
    return job;
  }

  private static final class InQueue extends StopTarget {
    @Override
    protected void onStop(Handover handover) {}

    @Override
    protected boolean stopsOnFailure() {
      return true;
    }
  }
}
