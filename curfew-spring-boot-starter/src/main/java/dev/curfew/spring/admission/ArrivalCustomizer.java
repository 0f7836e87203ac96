package dev.curfew.spring.admission;

import dev.curfew.spring.Coverage;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.Ordered;

/** Prepares the container. It runs after Boot's own customizers and before the application's. */
final class ArrivalCustomizer implements WebServerFactoryCustomizer<WebServerFactory>, Ordered {
  private static final String SUBJECT = "The wait for a worker";

  private final Arrivals arrivals;
  private final Coverage coverage;

  ArrivalCustomizer(Arrivals arrivals, Coverage coverage) {
    this.arrivals = arrivals;
    this.coverage = coverage;
  }

  @Override
  public int getOrder() {
    return 2;
  }

  @Override
  public void customize(WebServerFactory target) {
    ServerFactory factory = new ServerFactory(target);
    try {
      if (factory.has("addEngineValves")) {
        TomcatArrivals.install(factory, arrivals, this::report);
      } else if (factory.has("addServerCustomizers") && factory.has("getThreadPool")) {
        JettyArrivals.install(factory, arrivals, this::report);
      } else {
        coverage.notCovered(SUBJECT, "it is seen only on Tomcat and Jetty");
      }
    } catch (IllegalStateException | LinkageError e) {
      coverage.notCovered(SUBJECT, "this version of the container hides it: " + e);
    }
  }

  private void report(boolean seen) {
    if (seen) {
      coverage.covered(SUBJECT, "it counts against a request's budget");
    } else {
      coverage.notCovered(SUBJECT, "the application has a protocol or thread pool of its own");
    }
  }
}
