package dev.curfew.apache.internal;

import dev.curfew.CurfewScope;
import dev.curfew.http.Propagation;
import java.util.Objects;
import org.apache.hc.client5.http.RouteInfo;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpRequest;

/** Writes the deadline on the client's own copy of a request, once its connection is there. */
public record DeadlineWriter(Propagation propagation) {
  public DeadlineWriter {
    Objects.requireNonNull(propagation, "propagation");
  }

  /** Throws the stop if the request must not be sent. */
  public void write(CurfewScope scope, HttpRequest request, RouteInfo route) {
    propagation.write(
        scope,
        route.getTargetHost().getHostName(),
        name -> {
          Header header = request.getFirstHeader(name);
          return header == null ? null : header.getValue();
        },
        (name, value) -> {
          request.removeHeaders(name);
          request.addHeader(name, value);
        });
  }
}
