package dev.curfew.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.Curfew;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The time from a client's deadline until the server's blocked handler wakes. With no server
 * interceptor, the handler listens to its context for that. {@link Stops#run} has the arguments.
 */
public final class GrpcStopLatency {
  private static final AtomicInteger NUMBERS = new AtomicInteger();
  private static final Map<Integer, CompletableFuture<Long>> WOKEN = new ConcurrentHashMap<>();

  private interface Ask {
    void send(byte[] request, long deadline);
  }

  private GrpcStopLatency() {}

  public static void main(String[] args) throws Exception {
    try (Link link =
        new Link(MethodType.UNARY, ServerCalls.asyncUnaryCall(GrpcStopLatency::hang))) {
      Stops stops = new Stops("Both interceptors", "Client interceptor", "Bare gRPC deadline");
      List<Stops.Trial> trials =
          List.of(
              trial(limited(link, link.curfewMethod)),
              trial(limited(link, link.bareMethod)),
              trial(bare(link)));
      stops.add("One call", 1, trials);
      stops.add("10 calls at once", 10, trials);
      stops.run(args);
    }
  }

  private static Stops.Trial trial(Ask ask) {
    return deadline -> {
      int number = NUMBERS.incrementAndGet();
      CompletableFuture<Long> woken = new CompletableFuture<>();
      WOKEN.put(number, woken);
      ask.send(ByteBuffer.allocate(4).putInt(number).array(), deadline);
      long instant = woken.completeOnTimeout(Stops.UNSEEN, 50, MILLISECONDS).join();
      WOKEN.remove(number);
      return instant;
    };
  }

  private static Ask bare(Link link) {
    return (request, deadline) -> {
      CallOptions options =
          CallOptions.DEFAULT.withDeadlineAfter(deadline - System.nanoTime(), NANOSECONDS);
      try {
        ClientCalls.blockingUnaryCall(link.bareChannel, link.bareMethod, options, request);
      } catch (StatusRuntimeException expected) {
        // Every call times out.
      }
    };
  }

  private static Ask limited(Link link, MethodDescriptor<byte[], byte[]> method) {
    return (request, deadline) ->
        Stops.timeOut(
            deadline,
            () ->
                ClientCalls.blockingUnaryCall(
                    link.curfewChannel, method, CallOptions.DEFAULT, request));
  }

  private static void hang(byte[] request, StreamObserver<byte[]> replies) {
    CountDownLatch cancelled = new CountDownLatch(1);
    if (Curfew.current().isOutside()) {
      Context.current().addListener(context -> cancelled.countDown(), Runnable::run);
    }
    try {
      cancelled.await();
    } catch (InterruptedException stopped) {
      // The server interceptor's way to wake it.
    }
    WOKEN
        .getOrDefault(ByteBuffer.wrap(request).getInt(), new CompletableFuture<>())
        .complete(System.nanoTime());
  }
}
