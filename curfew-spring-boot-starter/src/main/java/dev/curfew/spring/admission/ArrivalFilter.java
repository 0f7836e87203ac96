package dev.curfew.spring.admission;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;

/** The first filter. It gives each request its arrival, and counts its time on the worker. */
final class ArrivalFilter implements Filter {
  private final Arrivals arrivals;

  /** Stands for every request that has no budget. */
  private final Backlog.Route unbudgeted;

  ArrivalFilter(Arrivals arrivals, Backlog backlog) {
    this.arrivals = arrivals;
    this.unbudgeted = backlog.newRoute();
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getDispatcherType() != DispatcherType.REQUEST) {
      arrivals.endJob(); // it may go on to read the connection's next request
      chain.doFilter(request, response);
      return;
    }
    Arrival arrival = arrivals.take(request);
    arrival.attachTo(request);
    long began = arrivals.now();
    try {
      chain.doFilter(request, response);
    } finally {
      arrival.worked(arrivals.now() - began, unbudgeted);
    }
  }
}
