package dev.curfew.soak;

import dev.curfew.Curfew;
import dev.curfew.CurfewListener;
import dev.curfew.CurfewScope;
import dev.curfew.Report;
import dev.curfew.Straggler;
import dev.curfew.Verdict;
import dev.curfew.soak.Journal.Column;
import dev.curfew.spring.RequestScopes;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.core.task.TaskDecorator;

/** Follows requests, scopes and pooled threads inside the service, and notes what must not be. */
final class Watch implements CurfewListener, ServletRequestListener, Filter, TaskDecorator {
  /** The id of the request that a thread works for. Curfew carries it. */
  static final ThreadLocal<Integer> REQUEST = new ThreadLocal<>();

  final Tally tally = new Tally();

  private final Journal journal;
  private final Map<String, Long> owed = new ConcurrentHashMap<>();

  Watch(Journal journal) {
    this.journal = journal;
  }

  static int idOf(ServletRequest request) {
    return Integer.parseInt(((HttpServletRequest) request).getHeader("Request-Id"));
  }

  /** Notes something that must happen exactly once. Run the result when it does. */
  Runnable expect(String what) {
    owed.merge(what, 1L, Long::sum);
    AtomicBoolean happened = new AtomicBoolean();
    return () -> {
      if (happened.getAndSet(true)) {
        tally.broken("came twice", what, new AssertionError());
      } else {
        owed.merge(what, -1L, Long::sum);
      }
    };
  }

  /** How many of each {@linkplain #expect expected} thing have yet to happen. */
  Map<String, Long> owed() {
    return owed;
  }

  @Override
  public void requestInitialized(ServletRequestEvent event) {
    journal.add(idOf(event.getServletRequest()), Column.ARRIVALS, 1);
  }

  @Override
  public void requestDestroyed(ServletRequestEvent event) {
    journal.add(idOf(event.getServletRequest()), Column.COMPLETIONS, 1);
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    checkThreadIsClean("before a request");
    REQUEST.set(idOf(request));
    try {
      chain.doFilter(request, response);
    } finally {
      REQUEST.remove();
      checkThreadIsClean("after a request");
    }
  }

  @Override
  public Runnable decorate(Runnable job) {
    return () -> {
      checkThreadIsClean("before a job");
      try {
        job.run();
      } finally {
        checkThreadIsClean("after a job");
      }
    };
  }

  @Override
  public CurfewListener opened(CurfewScope scope) {
    Runnable end = expect("scopes open");
    Integer request = RequestScopes.isRequest(scope.report()) ? REQUEST.get() : null;
    AtomicInteger stops = new AtomicInteger();
    return new CurfewListener() {
      @Override
      public void stopped(Report report) {
        stops.incrementAndGet();
      }

      @Override
      public void straggling(Straggler straggler) {
        tally.add("scope straggled");
      }

      @Override
      public void ended(Report report) {
        tally.add("scope " + report.outcome());
        checkReport(report, stops.get());
        if (request != null) {
          journal.add(request, Column.ENDS, 1);
          journal.put(request, Column.VERDICT, report.outcome());
          journal.put(request, Column.TAGS, Told.afterStop(report.tags().toString()));
          tally.add(report.confirmed() ? "end confirmed" : "end unconfirmed");
        }
        end.run();
      }
    };
  }

  private void checkReport(Report report, int stopsHeard) {
    if (report.outcome() == Verdict.PENDING) {
      tally.broken("a scope ended with no outcome", report);
    }
    if (stopsHeard != (report.stoppedAfter().isPresent() ? 1 : 0)) {
      tally.broken("a stop was not heard once before the end", stopsHeard + " for " + report);
    }
    Duration life = report.elapsed();
    List<Optional<Duration>> times =
        List.of(report.startedAfter(), report.stoppedAfter(), report.answeredAfter());
    if (times.stream()
        .flatMap(Optional::stream)
        .anyMatch(t -> t.isNegative() || t.compareTo(life) > 0)) {
      tally.broken(
          "a time lies outside its scope's life", times + " of " + life + " for " + report);
    }
  }

  private void checkThreadIsClean(String when) {
    Thread thread = Thread.currentThread();
    if (thread.isInterrupted()) {
      tally.broken("a thread was interrupted " + when, thread);
    }
    if (!Curfew.current().isOutside() || REQUEST.get() != null) {
      tally.broken("a thread had a scope or context " + when, thread + " " + Curfew.current());
    }
  }
}
