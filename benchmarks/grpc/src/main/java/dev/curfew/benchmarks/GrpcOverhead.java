package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the interceptors cost beside bare gRPC with the same deadline. {@link Costs#run} has the
 * arguments.
 */
public final class GrpcOverhead {
  /** Less than the clean-up time, so that each call has its stack judged. */
  private static final long BUDGET_MILLIS = 1_900;

  private static final Curfew CURFEW = Curfew.of("benchmark", Duration.ofMillis(BUDGET_MILLIS));
  private static final byte[] SMALL = new byte[64];

  private interface Exchange {
    void run(Channel channel, MethodDescriptor<byte[], byte[]> method, CallOptions options)
        throws Exception;
  }

  private final Costs costs = new Costs("Client interceptor", "Server interceptor");

  private GrpcOverhead() {}

  public static void main(String[] args) throws Exception {
    try (Link unary = new Link(MethodType.UNARY, ServerCalls.asyncUnaryCall(GrpcOverhead::echo));
        Link down =
            new Link(
                MethodType.SERVER_STREAMING,
                ServerCalls.asyncServerStreamingCall(GrpcOverhead::pour));
        Link up =
            new Link(
                MethodType.CLIENT_STREAMING,
                ServerCalls.asyncClientStreamingCall(GrpcOverhead::count))) {
      GrpcOverhead benchmark = new GrpcOverhead();
      benchmark.add("Unary, 64 B, blocking", unary, 10, ask(64));
      benchmark.add("Unary, 640 B, blocking", unary, 10, ask(640));
      benchmark.add(
          "Unary, 64 B, future",
          unary,
          10,
          (channel, method, options) ->
              ClientCalls.futureUnaryCall(channel.newCall(method, options), SMALL).get());
      for (int count : List.of(100, 1000)) {
        benchmark.add(count + " messages of 64 B down, blocking", down, 1, drain(count, 64));
        benchmark.add(count + " messages of 64 B down, observer", down, 1, observe(count));
        benchmark.add(count + " messages of 64 B up", up, 1, upload(count));
      }
      benchmark.add("10 MB down, blocking", down, 1, drain(200, 50_000));
      benchmark.costs.run(args);
    }
  }

  private void add(String name, Link link, int times, Exchange exchange) {
    Costs.Job limited =
        () ->
            CURFEW.run(
                () -> exchange.run(link.curfewChannel, link.bareMethod, CallOptions.DEFAULT));
    costs.add(
        name,
        List.of(
            Costs.repeat(
                times,
                () -> exchange.run(link.bareChannel, link.bareMethod, Link.within(BUDGET_MILLIS))),
            Costs.repeat(times, limited),
            Costs.repeat(
                times,
                () ->
                    exchange.run(
                        link.bareChannel, link.curfewMethod, Link.within(BUDGET_MILLIS)))));
  }

  private static Exchange ask(int size) {
    byte[] request = new byte[size];
    return (channel, method, options) ->
        ClientCalls.blockingUnaryCall(channel, method, options, request);
  }

  private static Exchange drain(int count, int size) {
    return (channel, method, options) -> {
      Iterator<byte[]> replies =
          ClientCalls.blockingServerStreamingCall(channel, method, options, order(count, size));
      Counter counter = new Counter();
      replies.forEachRemaining(counter::onNext);
      counter.onCompleted();
      counter.expect(count);
    };
  }

  private static Exchange observe(int count) {
    return (channel, method, options) -> {
      Counter counter = new Counter();
      ClientCalls.asyncServerStreamingCall(
          channel.newCall(method, options), order(count, 64), counter);
      counter.expect(count);
    };
  }

  private static Exchange upload(int count) {
    return (channel, method, options) -> {
      Counter replies = new Counter();
      var requests =
          ClientCalls.asyncClientStreamingCall(channel.newCall(method, options), replies);
      for (int i = 0; i < count; i++) {
        requests.onNext(SMALL);
      }
      requests.onCompleted();
      replies.expect(1);
    };
  }

  private static byte[] order(int count, int size) {
    return ByteBuffer.allocate(8).putInt(count).putInt(size).array();
  }

  private static void echo(byte[] request, StreamObserver<byte[]> replies) {
    replies.onNext(request);
    replies.onCompleted();
  }

  private static void pour(byte[] request, StreamObserver<byte[]> replies) {
    var stream = (ServerCallStreamObserver<byte[]>) replies;
    ByteBuffer order = ByteBuffer.wrap(request);
    AtomicInteger left = new AtomicInteger(order.getInt());
    byte[] message = new byte[order.getInt()];
    stream.setOnReadyHandler(
        () -> {
          while (left.get() > 0 && stream.isReady()) {
            stream.onNext(message);
            if (left.decrementAndGet() == 0) {
              stream.onCompleted();
            }
          }
        });
  }

  private static StreamObserver<byte[]> count(StreamObserver<byte[]> replies) {
    Counter counter = new Counter();
    counter.total.thenRun(() -> echo(SMALL, replies));
    return counter;
  }

  private static final class Counter implements StreamObserver<byte[]> {
    final CompletableFuture<Integer> total = new CompletableFuture<>();
    private int messages;

    @Override
    public void onNext(byte[] message) {
      messages++;
    }

    @Override
    public void onError(Throwable error) {
      total.completeExceptionally(error);
    }

    @Override
    public void onCompleted() {
      total.complete(messages);
    }

    void expect(int count) {
      if (total.join() != count) {
        throw new IllegalStateException("the stream had " + total.join() + " messages");
      }
    }
  }
}
