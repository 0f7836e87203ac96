package dev.curfew.tests.http;

import dev.curfew.http.Propagation;
import dev.curfew.test.AdapterContract;
import dev.curfew.test.StallingServer.Reply;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The contract of every adapter. Each call has its own server, which answers when it resumes. */
@ParameterizedClass
@EnumSource(Kind.class)
class AdapterContractTest extends AdapterContract {
  private final List<Server> servers = new CopyOnWriteArrayList<>();
  private final Wire wire;
  private final Client client;

  AdapterContractTest(Kind kind) {
    wire = kind.speaks(Wire.HTTP1) ? Wire.HTTP1 : Wire.HTTP2_TLS;
    client = kind.create(wire, Propagation.standard());
  }

  @AfterEach
  void close() throws Exception {
    servers.forEach(Server::close);
    client.close();
  }

  @Override
  protected Exchange newExchange() {
    Server server = wire.serve();
    servers.add(server);
    return new Exchange() {
      @Override
      public void call() throws Exception {
        client.get(server.uri(Reply.STALL_BEFORE_HEADERS));
      }

      @Override
      public boolean hasArrived() {
        return !server.requests().isEmpty();
      }

      @Override
      public void answer() {
        server.resume();
      }

      @Override
      public boolean wasStopped() {
        server.nudge();
        return server.hangUps() > 0;
      }
    };
  }
}
