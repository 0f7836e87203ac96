package dev.curfew.grpc;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Task;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs one server call's handler in a scope that spans its callbacks.
 *
 * <p>The handler starts on gRPC's thread, unless a bulkhead queues the call. It then starts on
 * another, and the events that gRPC delivers meanwhile wait for it. They are few, because no
 * message is read until the handler asks for one.
 */
final class Handling<Q, R> extends ServerCall.Listener<Q> {
  private final InboundCall<Q, R> call;
  private final Metadata headers;
  private final ServerCallHandler<Q, R> handler;
  private final Context callContext = Context.current();

  /** What the handler sees. A stop cancels it, for the libraries that know only gRPC's way. */
  final Context.CancellableContext context = callContext.withCancellation();

  /** Keeps the handler's last event, which may not come from gRPC, after all of its others. */
  private final LastWord lastEvent = new LastWord();

  private final CurfewScope outer = Curfew.current();
  private volatile @Nullable CurfewScope scope;

  /** The thread that is inside {@link #open}. Any other finds that it is not that one. */
  private @Nullable Thread opener = Thread.currentThread();

  /** Whether the scope started inside {@link #open}. Only the opener touches it. */
  private boolean admittedAtOnce;

  /** Written before the events are let through. */
  private ServerCall.Listener<Q> listener = new ServerCall.Listener<>() {};

  /** Guarded by this. Null once the handler has started and caught up. */
  private @Nullable Queue<Runnable> waiting = new ArrayDeque<>(2);

  Handling(ServerCall<Q, R> transport, Metadata headers, ServerCallHandler<Q, R> handler) {
    this.call = new InboundCall<>(transport);
    this.headers = headers;
    this.handler = handler;
  }

  /** Runs an action once the handler has answered, if this scope is its own or lies within that. */
  void afterAnswerAround(CurfewScope inner, Runnable action) {
    CurfewScope next = inner;
    while (next != null && next != scope) {
      next = next.parent().orElse(null);
    }
    if (next != null) {
      call.answered.thenRun(action);
    }
  }

  Handling<Q, R> open(Curfew curfew) {
    Task<@Nullable Void> task = curfew.<@Nullable Void>callAsync(this::admit);
    opener = null;
    scope = task.scope();
    task.handle((value, error) -> error != null && answer(error));
    callContext.addListener(this::onContextCancelled, Runnable::run);
    if (admittedAtOnce) {
      nextWaiting(); // there is none, and from now on gRPC keeps the order
      startHandler(); // here, and not in admit(), so that what it throws reaches gRPC
    }
    return this;
  }

  private CompletionStage<@Nullable Void> admit() {
    CurfewScope current = Curfew.current();
    scope = current;
    call.belongTo(current);
    if (opener == Thread.currentThread()) {
      admittedAtOnce = true;
    } else {
      startAfterQueueing();
    }
    return call.work;
  }

  private void startHandler() {
    work(() -> listener = handler.startCall(call, headers));
  }

  private void startAfterQueueing() {
    standInForGrpc(this::startHandler, Status::fromThrowable);
    for (Runnable event = nextWaiting(); event != null; event = nextWaiting()) {
      standInForGrpc(event, Status.UNKNOWN::withCause);
    }
  }

  /** No gRPC code is below this thread to take the application's error, so do as gRPC would. */
  private void standInForGrpc(Runnable step, Function<Throwable, Status> status) {
    try {
      step.run();
    } catch (Throwable error) {
      System.getLogger(CurfewGrpc.class.getName())
          .log(System.Logger.Level.ERROR, "The handler of a gRPC call threw", error);
      call.closeIfOpen(status.apply(error));
    }
  }

  private boolean answer(Throwable error) {
    if (!call.isFinished()) {
      call.cutShort(Objects.requireNonNullElse(Statuses.of(error), Status.UNKNOWN));
      context.cancel(error);
      // The status waits behind the messages that the caller has not read, and gRPC's last event
      // waits for the status. The handler and its permit must not.
      if (!callContext.isCancelled() && !call.isFinished()) {
        lastEvent.say(() -> standInForGrpc(() -> cleanUp(true), Status.UNKNOWN::withCause));
      }
    }
    return true;
  }

  private void onContextCancelled(Context cancelled) {
    Throwable cause = cancelled.cancellationCause();
    // At the call's deadline the scope is about to time out, which says more than a cancel.
    if (!(cause instanceof TimeoutException)) {
      onCallerGone();
    }
    // gRPC is done with the call. If an outer interceptor threw, there was no last event to say so.
    if (cause == null) {
      call.work.complete(null);
    }
  }

  private void onCallerGone() {
    CurfewScope own = scope();
    if (!call.isFinished() && !own.runtime().isObserveOnly() && Statuses.ofStop(own) == null) {
      own.cancel("its caller gave up");
    }
  }

  @Override
  public void onMessage(Q message) {
    deliver(() -> work(() -> listener.onMessage(message)));
  }

  @Override
  public void onHalfClose() {
    deliver(() -> work(() -> listener.onHalfClose()));
  }

  @Override
  public void onReady() {
    deliver(() -> work(() -> listener.onReady()));
  }

  @Override
  public void onCancel() {
    end(true);
  }

  @Override
  public void onComplete() {
    end(call.wasCutShort());
  }

  private void end(boolean cancelled) {
    onCallerGone();
    deliver(() -> lastEvent.say(() -> cleanUp(cancelled)));
  }

  /** Leaves the scope, which would refuse or interrupt the clean-up once it has stopped. */
  private void cleanUp(boolean cancelled) {
    try (Registration left = outer.enter()) {
      Shield.run(context.wrap(cancelled ? listener::onCancel : listener::onComplete));
    } finally {
      call.work.complete(null);
    }
  }

  private void work(Runnable callback) {
    lastEvent.unlessSaid(() -> inScope(callback));
  }

  private void inScope(Runnable callback) {
    try (Registration attached = Tether.workFor(this, context);
        Registration entered = scope().enter()) {
      if (Statuses.ofStop(scope()) == null) {
        callback.run();
      }
    } catch (Throwable error) {
      if (!call.absorb(error)) {
        throw error;
      }
    }
  }

  private void deliver(Runnable event) {
    synchronized (this) {
      if (waiting != null) {
        waiting.add(event);
        return;
      }
    }
    event.run();
  }

  private synchronized @Nullable Runnable nextWaiting() {
    Runnable next = Objects.requireNonNull(waiting).poll();
    if (next == null) {
      waiting = null;
    }
    return next;
  }

  private CurfewScope scope() {
    return Objects.requireNonNull(scope);
  }
}
