package dev.curfew.spring.mvc;

import dev.curfew.Curfew;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.RequestScopes;
import dev.curfew.spring.budgets.Budgets;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.springframework.web.servlet.HandlerMapping;

/** What applies to the requests of one handler. */
final class Route {
  /** Bounded by the handler's mappings, since a method outside the known ones has no name. */
  private record Key(String method, String pattern) {}

  final Style style;

  /** Whether a budget was asked for. If not, only the handler's async timeout can give one. */
  final boolean budgeted;

  private final Function<String, Curfew> curfew;
  private final boolean callerMayStop;
  private final WebSupport support;
  private final Map<Key, Curfew> curfews = new ConcurrentHashMap<>();

  Route(Style style, Budgets.Declared declared, WebSupport support) {
    this.style = style;
    this.budgeted = !declared.exempt();
    this.curfew = declared.curfew();
    this.callerMayStop = declared.callerMayStop();
    this.support = support;
  }

  boolean callerMayStop(HttpServletRequest request) {
    return callerMayStop || support.settings().callerMayStop().contains(request.getMethod());
  }

  /** The curfew that is named after the request's method and pattern. */
  Curfew curfew(HttpServletRequest request) {
    String method = request.getMethod();
    Object pattern = request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
    Key key =
        new Key(
            CurfewProperties.Web.METHODS.contains(method) ? method : "OTHER",
            pattern == null ? "UNKNOWN" : pattern.toString());
    Curfew known = curfews.get(key);
    return known != null ? known : curfews.computeIfAbsent(key, this::create);
  }

  private Curfew create(Key key) {
    String pattern = key.pattern().isEmpty() ? "/" : key.pattern();
    String name = key.method() + " " + pattern;
    return curfew.apply(name).withTag(RequestScopes.TAG, name).withRuntime(support.runtime());
  }
}
