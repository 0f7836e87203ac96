package dev.curfew.spring.mvc;

import jakarta.servlet.http.HttpServletResponse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Takes back what a handler had begun to answer. */
final class Responses {
  /** For access logs and metrics, as in nginx. No client reads it. */
  static final int CLIENT_CLOSED_REQUEST = 499;

  /** These describe the answer that never came. A timeout must not be cached as if it were that. */
  private static final Set<String> OF_THE_BODY =
      Set.of(
          "cache-control",
          "content-disposition",
          "content-encoding",
          "content-length",
          "content-range",
          "content-type",
          "etag",
          "expires",
          "last-modified",
          "location");

  private Responses() {}

  /**
   * Empties an uncommitted response, but keeps its other headers, such as those for CORS. A ban on
   * storing it stays too: Spring Security writes that once, before an async request has its answer.
   */
  static void startOver(HttpServletResponse response) {
    Map<String, List<String>> kept = new LinkedHashMap<>();
    for (String name : response.getHeaderNames()) {
      List<String> values = List.copyOf(response.getHeaders(name));
      if (!OF_THE_BODY.contains(name.toLowerCase(Locale.ROOT)) || forbidsStoring(name, values)) {
        kept.put(name, values);
      }
    }
    response.reset();
    kept.forEach(
        (name, values) -> {
          for (int i = 0; i < values.size(); i++) {
            if (i == 0) {
              response.setHeader(name, values.get(i)); // a reset may leave the container's own
            } else {
              response.addHeader(name, values.get(i));
            }
          }
        });
  }

  private static boolean forbidsStoring(String name, List<String> values) {
    return name.equalsIgnoreCase("cache-control")
        && values.toString().toLowerCase(Locale.ROOT).contains("no-store");
  }
}
