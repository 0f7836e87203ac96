package dev.curfew.internal.thread;

import dev.curfew.internal.scope.Scope;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/** An executor service whose jobs are one scope's work. Its life cycle is that of the real one. */
public final class ScopedExecutorService extends AbstractExecutorService {
  private final Scope scope;
  private final ExecutorService service;

  public ScopedExecutorService(Scope scope, ExecutorService service) {
    this.scope = scope;
    this.service = service;
  }

  @Override
  public void execute(Runnable job) {
    ScopedJob.submit(scope, scope.runtime().captureContext(), service, job);
  }

  @Override
  public void shutdown() {
    service.shutdown();
  }

  /** The jobs that will never run stop keeping their scopes open. */
  @Override
  public List<Runnable> shutdownNow() {
    return service.shutdownNow().stream()
        .map(job -> job instanceof ScopedJob scoped ? scoped.drop() : job)
        .toList();
  }

  @Override
  public boolean isShutdown() {
    return service.isShutdown();
  }

  @Override
  public boolean isTerminated() {
    return service.isTerminated();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return service.awaitTermination(timeout, unit);
  }
}
