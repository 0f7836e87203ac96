package dev.curfew.grpc;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import dev.curfew.spi.AdapterScope;
import dev.curfew.spi.Operation;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs one server call's handler in a scope that spans its callbacks.
 *
 * <p>The handler gets its events one at a time, from gRPC's thread. Two things come from other
 * threads: its start, if a bulkhead queued the call, and its last event, after a stop. An event
 * that finds the handler busy waits for it. Few do, since no message is read until the handler
 * asks.
 */
final class HandlerRunner<Q, R> extends ServerCall.Listener<Q> {
  private final ServerCall<Q, R> transport;
  private final Metadata headers;
  private final ServerCallHandler<Q, R> handler;
  private final Context callContext = Context.current();

  /** What the handler sees. A stop cancels it, for the libraries that know only gRPC's way. */
  final Context.CancellableContext context = callContext.withCancellation();

  private final AdapterScope outer = AdapterScope.current();
  private volatile @Nullable CurfewScope scope;

  /** Set by whichever comes first: the admission, or the scope's answer to a call still queued. */
  private final AtomicBoolean decided = new AtomicBoolean();

  /** Null until the call is admitted. */
  private volatile @Nullable InboundCall<Q, R> call;

  /** Completes when the handler has finished or had its last event. The scope ends no sooner. */
  private final CompletableFuture<@Nullable Void> over = new CompletableFuture<>();

  /** The thread that is inside {@link #open}. Any other finds that it is not that one. */
  private @Nullable Thread opener = Thread.currentThread();

  /** Whether the scope started inside {@link #open}. Only the opener touches it. */
  private boolean admittedAtOnce;

  // Only the thread that runs an event touches these.
  private ServerCall.Listener<Q> listener = new ServerCall.Listener<>() {};
  private boolean hadLastEvent;

  // Guarded by this.
  private final Queue<Runnable> waiting = new ArrayDeque<>(2);
  private boolean busy = true;

  HandlerRunner(ServerCall<Q, R> transport, Metadata headers, ServerCallHandler<Q, R> handler) {
    this.transport = transport;
    this.headers = headers;
    this.handler = handler;
  }

  /**
   * Runs an action when the handler finishes unstopped, if this scope is its own or inside that.
   */
  void whenFinishedAround(CurfewScope inner, Runnable action) {
    CurfewScope next = inner;
    while (next != null && next != scope) {
      next = next.parent().orElse(null);
    }
    if (next != null) {
      call()
          .finished
          .thenRun(
              () -> {
                if (!scope().isStopped()) {
                  action.run();
                }
              });
    }
  }

  /** It uses a task, since the wait for a bulkhead's permit must not hold gRPC's thread. */
  HandlerRunner<Q, R> open(Curfew curfew) {
    Task<@Nullable Void> task = Operation.<@Nullable Void>callAsync(curfew, this::admit);
    opener = null;
    scope = task.scope();
    task.handle((value, error) -> error != null && refuseUnlessAdmitted(error));
    callContext.addListener(this::onContextCancelled, Runnable::run);
    if (admittedAtOnce) {
      runThenCatchUp(this::startHandler); // not in admit(), so that what it throws reaches gRPC
    }
    return this;
  }

  private CompletionStage<@Nullable Void> admit() {
    if (decided.getAndSet(true)) {
      return CompletableFuture.completedFuture(null); // the scope has stopped meanwhile
    }
    CurfewScope current = Curfew.current();
    scope = current;
    Operation operation = Operation.joinUnspared(current);
    InboundCall<Q, R> admitted = new InboundCall<>(transport, operation);
    call = admitted;
    admitted.finished.thenAccept(
        error -> {
          if (error == null) {
            over.complete(null);
          } else {
            over.completeExceptionally(error); // after a stop, it is a late error in the report
          }
        });
    over.thenRun(operation::succeed);
    // Not on the cancel thread: closing runs the outer interceptors and the context's listeners.
    operation.onStop(stop -> {}, this::closeForStop);
    if (opener == Thread.currentThread()) {
      admittedAtOnce = true;
    } else {
      runThenCatchUp(() -> standInForGrpc(this::startHandler, Status::fromThrowable));
    }
    return over;
  }

  private boolean refuseUnlessAdmitted(Throwable error) {
    boolean refused = !decided.getAndSet(true);
    if (refused) {
      close(error);
    }
    return refused;
  }

  private void closeForStop(RuntimeException stop) {
    runOutsideScope(() -> close(stop));
    // The status waits behind the messages that the caller has not read, and gRPC's last event
    // waits for the status. The handler and its permit must not.
    deliver(() -> standInForGrpc(() -> lastEvent(true), Status.UNKNOWN::withCause));
  }

  private void close(Throwable error) {
    try {
      transport.close(
          Objects.requireNonNullElse(Statuses.of(error), Status.UNKNOWN), new Metadata());
    } finally {
      context.cancel(error);
    }
  }

  private void startHandler() {
    inScope(() -> listener = handler.startCall(call(), headers));
  }

  /** No gRPC code is below this thread to take the application's error, so do as gRPC would. */
  private void standInForGrpc(Runnable step, Function<Throwable, Status> status) {
    try {
      step.run();
    } catch (Throwable error) {
      System.getLogger(CurfewGrpc.class.getName())
          .log(System.Logger.Level.ERROR, "The handler of a gRPC call threw", error);
      call().closeIfOpen(status.apply(error));
    }
  }

  private void onContextCancelled(Context cancelled) {
    Throwable cause = cancelled.cancellationCause();
    // At the call's deadline the scope is about to time out, which says more than a cancel.
    if (!(cause instanceof TimeoutException)) {
      onCallerGone();
    }
    // gRPC is done with the call. If an outer interceptor threw, there was no last event to say so.
    if (cause == null) {
      deliver(() -> over.complete(null));
    }
  }

  private void onCallerGone() {
    InboundCall<Q, R> admitted = call;
    CurfewScope own = scope();
    if ((admitted == null || !admitted.finishedInTime())
        && !own.runtime().isObserveOnly()
        && AdapterScope.of(own).stop() == null) {
      own.cancel("its caller gave up");
    }
  }

  @Override
  public void onMessage(Q message) {
    deliver(() -> inScope(() -> listener.onMessage(message)));
  }

  @Override
  public void onHalfClose() {
    deliver(() -> inScope(() -> listener.onHalfClose()));
  }

  @Override
  public void onReady() {
    deliver(() -> inScope(() -> listener.onReady()));
  }

  @Override
  public void onCancel() {
    onCallerGone();
    deliver(() -> lastEvent(true));
  }

  @Override
  public void onComplete() {
    onCallerGone();
    deliver(() -> lastEvent(call().isStopped()));
  }

  /** The handler's clean-up, which a stopped scope would refuse or interrupt. */
  private void lastEvent(boolean cancelled) {
    if (hadLastEvent) {
      return;
    }
    hadLastEvent = true;
    try {
      runOutsideScope(context.wrap(cancelled ? listener::onCancel : listener::onComplete));
    } finally {
      over.complete(null);
    }
  }

  private void runOutsideScope(Runnable action) {
    outer.uninterrupted(
        () -> {
          action.run();
          return true;
        });
  }

  private void inScope(Runnable callback) {
    AdapterScope own = AdapterScope.of(scope());
    if (hadLastEvent || own.stop() != null) {
      return;
    }
    try (Registration attached = NestedCallContext.workFor(this, context)) {
      own.work(
          () -> {
            try {
              callback.run();
            } catch (Throwable error) {
              if (!call().absorb(error)) {
                throw error;
              }
            }
            return true;
          });
    }
  }

  private void deliver(Runnable event) {
    synchronized (this) {
      if (busy) {
        waiting.add(event);
        return;
      }
      busy = true;
    }
    runThenCatchUp(event);
  }

  private void runThenCatchUp(Runnable event) {
    try {
      event.run();
    } finally {
      for (Runnable next = nextWaiting(); next != null; next = nextWaiting()) {
        standInForGrpc(next, Status.UNKNOWN::withCause);
      }
    }
  }

  private synchronized @Nullable Runnable nextWaiting() {
    Runnable next = waiting.poll();
    busy = next != null;
    return next;
  }

  private CurfewScope scope() {
    return Objects.requireNonNull(scope);
  }

  private InboundCall<Q, R> call() {
    return Objects.requireNonNull(call);
  }
}
