package dev.curfew.spring.client;

import dev.curfew.CurfewScope;
import dev.curfew.http.Propagation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/** What {@link StoppableRequest} needs from the client behind one of Spring's requests. */
interface ClientCall {
  /** The request to send. */
  ClientHttpRequest request();

  /** Writes the deadline header now, or arranges for it to be written. */
  void sendDeadline(CurfewScope scope);

  /** False if the client has no cancel, which leaves the interrupt. */
  default boolean canCancel() {
    return true;
  }

  /** Is repeated until the call returns. */
  default void cancelBeforeResponse() {}

  /** Ends a read or a close of the response that is under way on another thread. */
  default void cancel(ClientHttpResponse response) {}

  /** Writes the deadline on a request, and returns the names of the headers that it set. */
  static List<String> write(Propagation propagation, CurfewScope scope, ClientHttpRequest request) {
    HttpHeaders headers = request.getHeaders();
    List<String> written = new ArrayList<>(1);
    propagation.write(
        scope,
        Objects.toString(request.getURI().getHost(), ""),
        headers::getFirst,
        (name, value) -> {
          headers.set(name, value);
          written.add(name);
        });
    return written;
  }
}
