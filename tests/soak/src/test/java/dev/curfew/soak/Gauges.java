package dev.curfew.soak;

import com.sun.management.UnixOperatingSystemMXBean;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.curfew.CurfewRuntime;
import dev.curfew.spring.Curfews;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** What the service's pools, its JVM and the kernel say that it has. */
final class Gauges {
  static final String HEAP = "live heap, bytes";
  static final String LINGERING = "threads that the JDK and libraries keep for a while";

  /** These must leave when idle. */
  private static final Pattern BRIEF = Pattern.compile("curfew-(work|stop|timer).*|task-.*");

  /** These start on demand and stay a minute or more, so their number depends on the last burst. */
  private static final Pattern LINGERS =
      Pattern.compile(
          "(ForkJoinPool|OkHttp TaskRunner|Okio|PostgreSQL-JDBC|HikariPool-1:conn|Scheduled-executor).*");

  private static final Pattern HISTOGRAM_ROW = Pattern.compile(" *\\d+: +(\\d+) +(\\d+) +(\\S+).*");

  private final HikariDataSource dataSource;
  private final Clients clients;
  private final Curfews curfews;
  private final CurfewRuntime runtime;
  private final Watch watch;

  Gauges(
      HikariDataSource dataSource,
      Clients clients,
      Curfews curfews,
      CurfewRuntime runtime,
      Watch watch) {
    this.dataSource = dataSource;
    this.clients = clients;
    this.curfews = curfews;
    this.runtime = runtime;
    this.watch = watch;
  }

  /** All of these are zero at rest. It collects no garbage, which could close a leaked socket. */
  Map<String, Number> inUse() {
    HikariPoolMXBean pool = dataSource.getHikariPoolMXBean();
    Map<String, Number> gauges = new TreeMap<>(watch.owed());
    gauges.putAll(clients.inUse());
    gauges.put("Hikari leases", pool.getActiveConnections() + pool.getThreadsAwaitingConnection());
    gauges.put(
        "Hikari connections missing", dataSource.getMinimumIdle() - pool.getTotalConnections());
    gauges.put(
        "bulkhead permits",
        curfews.bulkheads().stream().mapToInt(each -> each.running() + each.queued()).sum());
    gauges.put("unfinished work", runtime.unfinished().size());
    gauges.put("work, stop and timer threads", countThreads(BRIEF));
    return gauges;
  }

  /** What it keeps at rest. The threads, sockets and classes go to the log. */
  Map<String, Number> held() throws JMException {
    Map<String, Number> gauges = new TreeMap<>();
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    gauges.put("file descriptors", system.getOpenFileDescriptorCount());
    List<String> threads = threadNames();
    long lingering = threads.stream().filter(LINGERS.asMatchPredicate()).count();
    gauges.put("threads", threads.size() - lingering);
    gauges.put(LINGERING, lingering);

    String histogram = liveObjects();
    gauges.put(HEAP, sum(histogram, 2, ".*"));
    gauges.put("live scopes", sum(histogram, 1, "dev\\.curfew\\.Scope"));
    gauges.put("live virtual threads", sum(histogram, 1, "java\\.lang\\.VirtualThread"));
    System.err.println(threads + "\n" + KeptSocket.OPEN + "\n" + histogram);
    return gauges;
  }

  private static long countThreads(Pattern name) {
    return threadNames().stream().filter(name.asMatchPredicate()).count();
  }

  private static List<String> threadNames() {
    return Thread.getAllStackTraces().keySet().stream().map(Thread::getName).sorted().toList();
  }

  /** The JVM's own count, after a full collection. */
  private static String liveObjects() throws JMException {
    return (String)
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {null},
                new String[] {String[].class.getName()});
  }

  private static long sum(String histogram, int column, String classes) {
    return histogram
        .lines()
        .map(HISTOGRAM_ROW::matcher)
        .filter(Matcher::matches)
        .filter(row -> row.group(3).matches(classes))
        .mapToLong(row -> Long.parseLong(row.group(column)))
        .sum();
  }
}
