package dev.curfew.spring.admission;

import dev.curfew.spring.internal.Internals;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.catalina.Valve;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.http11.Http11NioProtocol;

/** Makes Tomcat tell when its requests arrive. */
final class TomcatArrivals {
  private TomcatArrivals() {}

  /** A protocol that the application has chosen stays, and {@code seen} is told false. */
  static void install(ServerFactory factory, Arrivals arrivals, Consumer<Boolean> seen) {
    if (Http11NioProtocol.class.getName().equals(Internals.find(factory.target(), "protocol"))) {
      factory.call("setProtocol", StampingProtocol.class.getName());
    }
    factory.addCustomizer(
        "addConnectorCustomizers",
        Connector.class,
        connector -> {
          if (connector.getProtocolHandler() instanceof StampingProtocol protocol) {
            protocol.stampInto(arrivals);
          }
          seen.accept(connector.getProtocolHandler() instanceof StampingProtocol);
        });
    if (arrivals.isOnSystemClock()) {
      factory.call("addEngineValves", new Valve[] {new StreamValve(arrivals)});
    }
  }

  /** An HTTP/2 stream is queued after its headers are read, which Tomcat does note the time of. */
  private static final class StreamValve extends ValveBase {
    private final Arrivals arrivals;

    StreamValve(Arrivals arrivals) {
      super(true);
      this.arrivals = arrivals;
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
      if (!request.getCoyoteRequest().protocol().equals("HTTP/2.0")) {
        getNext().invoke(request, response);
        return;
      }
      arrivals.beginJob(request.getCoyoteRequest().getStartTimeNanos());
      try {
        getNext().invoke(request, response);
      } finally {
        arrivals.endJob();
      }
    }
  }
}
