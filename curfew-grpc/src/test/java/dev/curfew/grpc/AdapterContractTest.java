package dev.curfew.grpc;

import dev.curfew.test.AdapterContract;
import io.grpc.Context;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract of every adapter, for a blocking stub and for a future, against plain gRPC. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class AdapterContractTest extends AdapterContract {
  private record Arrival(StreamObserver<String> replies, Context context) {}

  private final Map<String, Arrival> arrivals = new ConcurrentHashMap<>();
  private final boolean blocking;
  private final Loopback peer;

  AdapterContractTest(boolean blocking) throws IOException {
    this.blocking = blocking;
    peer = Loopback.unary((id, out) -> arrivals.put(id, new Arrival(out, Context.current())));
  }

  @AfterEach
  void close() throws InterruptedException {
    peer.close();
  }

  @Override
  protected Exchange newExchange() {
    String id = UUID.randomUUID().toString();
    return new Exchange() {
      @Override
      public void call() throws Exception {
        if (blocking) {
          peer.ask(id);
        } else {
          ClientCalls.futureUnaryCall(peer.newCall(), id).get();
        }
      }

      @Override
      public boolean hasArrived() {
        return arrivals.containsKey(id);
      }

      @Override
      public void answer() {
        Loopback.reply(arrivals.get(id).replies, id);
      }

      @Override
      public boolean wasStopped() {
        return arrivals.get(id).context.isCancelled();
      }
    };
  }
}
