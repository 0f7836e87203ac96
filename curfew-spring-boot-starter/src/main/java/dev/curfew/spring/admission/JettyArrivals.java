package dev.curfew.spring.admission;

import dev.curfew.spring.internal.Internals;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.Invocable;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ThreadPool;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Makes Jetty tell when its requests arrive. Boot's thread pool gives way to a subclass with the
 * same settings, so whatever asks for its type, as the metrics do, finds what it did before.
 */
final class JettyArrivals {
  /** These belong to one pool, and are not settings. */
  private static final String[] NOT_COPIED = {
    "beans", "eventListeners", "threadPoolBudget", "virtualThreadsExecutor"
  };

  private final Arrivals arrivals;

  private JettyArrivals(Arrivals arrivals) {
    this.arrivals = arrivals;
  }

  /** A pool that the application has made stays, and {@code seen} is told false. */
  static void install(ServerFactory factory, Arrivals arrivals, Consumer<Boolean> seen) {
    JettyArrivals jetty = new JettyArrivals(arrivals);
    Object pool = factory.call("getThreadPool");
    ThreadPool stamping = pool == null ? null : jetty.subclassOf(pool);
    if (pool != null && stamping != null) {
      BeanUtils.copyProperties(pool, stamping, NOT_COPIED);
      factory.call("setThreadPool", stamping);
    }
    factory.addCustomizer(
        "addServerCustomizers",
        Server.class,
        server -> {
          for (Connector connector : server.getConnectors()) {
            connector.addEventListener(jetty.new Openings());
          }
          seen.accept(server.getThreadPool().equals(stamping));
        });
  }

  private @Nullable ThreadPool subclassOf(Object pool) {
    if (pool.getClass() == QueuedThreadPool.class) {
      return new Queued((QueuedThreadPool) pool);
    }
    // By name, since Jetty has had the class only since 12.0.10.
    return pool.getClass().getName().equals("org.eclipse.jetty.util.thread.VirtualThreadPool")
        ? Virtual.of(this)
        : null;
  }

  /**
   * Only the jobs that read or open a connection. The others, such as a selector's loop, last for
   * long and serve requests that did not queue.
   */
  private Runnable stamped(Runnable job) {
    boolean forConnection = job instanceof Invocable || job instanceof Closeable;
    return forConnection && !(job instanceof Job) ? new Job(job, arrivals.now()) : job;
  }

  private Executor stamping(Executor executor) {
    return job -> executor.execute(stamped(job));
  }

  @SuppressWarnings("unchecked")
  private static @Nullable BlockingQueue<Runnable> queueOf(QueuedThreadPool pool) {
    return (BlockingQueue<Runnable>)
        ReflectionUtils.invokeMethod(Internals.method(QueuedThreadPool.class, "getQueue"), pool);
  }

  private final class Queued extends QueuedThreadPool {
    Queued(QueuedThreadPool from) {
      super(from.getMaxThreads(), from.getMinThreads(), from.getIdleTimeout(), queueOf(from));
      if (from.getVirtualThreadsExecutor() != null) {
        setVirtualThreadsExecutor(stamping(from.getVirtualThreadsExecutor()));
      }
    }

    @Override
    public void execute(Runnable job) {
      super.execute(stamped(job));
    }
  }

  private static final class Virtual extends VirtualThreadPool {
    private final JettyArrivals jetty;

    private Virtual(JettyArrivals jetty) {
      this.jetty = jetty;
    }

    /** Its result's type keeps the verifier from loading this class where it is not used. */
    static ThreadPool of(JettyArrivals jetty) {
      return new Virtual(jetty);
    }

    @Override
    public void execute(Runnable job) {
      super.execute(jetty.stamped(job));
    }

    @Override
    public @Nullable Executor getVirtualThreadsExecutor() {
      Executor executor = super.getVirtualThreadsExecutor();
      return executor == null ? null : jetty.stamping(executor);
    }
  }

  /** Closeable, since a pool that stops closes the jobs that it never ran. */
  private final class Job implements Runnable, Closeable {
    private final Runnable job;
    private final long queuedAt;

    Job(Runnable job, long queuedAt) {
      this.job = job;
      this.queuedAt = queuedAt;
    }

    @Override
    public void run() {
      arrivals.beginJob(queuedAt);
      try {
        job.run();
      } finally {
        arrivals.endJob();
      }
    }

    @Override
    public void close() throws IOException {
      if (job instanceof Closeable closeable) {
        closeable.close();
      }
    }

    @Override
    public String toString() {
      return job.toString();
    }
  }

  /** A new connection's request queues twice: for the connection to be opened, and to be read. */
  private final class Openings implements Connection.Listener {
    @Override
    public void onOpened(Connection connection) {
      if (connection instanceof ConnectionMetaData http && hasInput(connection.getEndPoint())) {
        arrivals.opened(http.getId());
      }
    }

    @Override
    public void onClosed(Connection connection) {
      if (connection instanceof ConnectionMetaData http) {
        arrivals.closed(http.getId());
      }
    }

    private static boolean hasInput(EndPoint endPoint) {
      EndPoint network = endPoint instanceof EndPoint.Wrapper tls ? tls.unwrap() : endPoint;
      try {
        return network.getTransport() instanceof SocketChannel channel
            && channel.socket().getInputStream().available() > 0;
      } catch (IOException | UnsupportedOperationException e) {
        return false; // closed already, or not TCP
      }
    }
  }
}
