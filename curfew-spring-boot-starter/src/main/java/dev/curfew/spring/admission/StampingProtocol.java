package dev.curfew.spring.admission;

import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.SocketEvent;
import org.apache.tomcat.util.net.SocketProcessorBase;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/**
 * Tomcat's default protocol, with a note of when each job was queued. It is public only because
 * Tomcat makes it by name.
 *
 * <p>Wrapping the executor would be shorter. But Tomcat takes an executor that it did not make for
 * somebody else's: it neither sizes it, reports its limits nor shuts it down.
 */
public final class StampingProtocol extends Http11NioProtocol {
  /** Kept here, since the type of {@code getEndpoint} differs between Tomcat 10 and 11. */
  private final Endpoint endpoint;

  /** A protocol that notes nothing until it is given somewhere to. */
  public StampingProtocol() {
    this(new Endpoint());
  }

  private StampingProtocol(Endpoint endpoint) {
    super(endpoint);
    this.endpoint = endpoint;
  }

  void stampInto(Arrivals arrivals) {
    endpoint.arrivals = arrivals;
  }

  /** Public, as JMX reads the thread pool's figures from it by reflection. */
  public static final class Endpoint extends NioEndpoint {
    private volatile @Nullable Arrivals arrivals;

    private Endpoint() {}

    @Override
    protected SocketProcessorBase<NioChannel> createSocketProcessor(
        SocketWrapperBase<NioChannel> socket, SocketEvent event) {
      Arrivals known = arrivals;
      return known == null
          ? super.createSocketProcessor(socket, event)
          : new Job(socket, event, known);
    }

    /** Tomcat makes one, or resets one that it has kept, just before it queues it. */
    private final class Job extends SocketProcessor {
      private final Arrivals arrivals;
      private long queuedAt;

      Job(SocketWrapperBase<NioChannel> socket, SocketEvent event, Arrivals arrivals) {
        super(socket, event);
        this.arrivals = arrivals;
        this.queuedAt = arrivals.now();
      }

      @Override
      public void reset(SocketWrapperBase<NioChannel> socket, SocketEvent event) {
        super.reset(socket, event);
        if (arrivals != null) { // the superclass's constructor calls this too
          queuedAt = arrivals.now();
        }
      }

      @Override
      protected void doRun() {
        if (event == SocketEvent.OPEN_READ) {
          arrivals.beginJob(queuedAt);
        }
        try {
          super.doRun();
        } finally {
          arrivals.endJob();
        }
      }
    }
  }
}
