package dev.curfew.spring.mvc;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewProperties;
import dev.curfew.spring.CurfewProperties.RouteBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.util.AntPathMatcher;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/**
 * The budgets of {@code curfew.web.routes}. Their patterns are compared with the patterns of the
 * application's mappings, not with paths: {@code /orders/{id}} is not the route {@code
 * /orders/new}, and {@code /orders/*} is both.
 */
final class RouteBudgets implements SmartInitializingSingleton {
  /** With its regular expression, which may have one level of braces: <code>{id:\d{4}}</code>. */
  private static final Pattern VARIABLE = Pattern.compile("\\{(?:[^{}]|\\{[^{}]*})*}");

  private static final AntPathMatcher WILDCARDS = new AntPathMatcher();

  private final List<RouteBudget> budgets;
  private final ApplicationContext context;
  private final Coverage coverage;

  RouteBudgets(List<RouteBudget> budgets, ApplicationContext context, Coverage coverage) {
    this.budgets = budgets;
    this.context = context;
    this.coverage = coverage;
  }

  boolean isEmpty() {
    return budgets.isEmpty();
  }

  /** The first entry that applies to a route. */
  @Nullable RouteBudget find(Routes.Name route) {
    return budgets.stream().filter(budget -> applies(budget, route)).findFirst().orElse(null);
  }

  /** Names each entry that has no effect, since a slip in its pattern would leave no other sign. */
  @Override
  public void afterSingletonsInstantiated() {
    if (isEmpty()) {
      return;
    }
    List<Routes.Name> routes = mappedRoutes();
    boolean functional = context.getBeanNamesForType(RouterFunction.class).length > 0;
    for (int i = 0; i < budgets.size(); i++) {
      RouteBudget budget = budgets.get(i);
      if (routes.stream().noneMatch(route -> applies(budget, route))) {
        coverage.notCovered(
            "curfew.web.routes[" + i + "]",
            (budget.method() == null ? "" : budget.method() + " ")
                + budget.pattern()
                + " matches no route of a controller. Write the pattern as its mapping does."
                + (functional ? " Functional endpoints were not searched." : ""));
      }
    }
  }

  private List<Routes.Name> mappedRoutes() {
    List<Routes.Name> routes = new ArrayList<>();
    for (var mapping : context.getBeansOfType(RequestMappingInfoHandlerMapping.class).values()) {
      for (RequestMappingInfo info : mapping.getHandlerMethods().keySet()) {
        Set<RequestMethod> methods = info.getMethodsCondition().getMethods();
        List<String> names =
            methods.isEmpty()
                ? List.copyOf(CurfewProperties.Web.METHODS)
                : methods.stream().map(Enum::name).toList();
        for (String pattern : info.getPatternValues()) {
          names.forEach(method -> routes.add(new Routes.Name(method, pattern)));
        }
      }
    }
    return routes;
  }

  private static boolean applies(RouteBudget budget, Routes.Name route) {
    String method = budget.method();
    boolean sameMethod =
        method == null
            || method.equals(route.method())
            || (method.equals("GET") && route.method().equals("HEAD"));
    return sameMethod && WILDCARDS.match(anonymous(budget.pattern()), anonymous(route.pattern()));
  }

  /** What a variable is called makes no difference. */
  private static String anonymous(String pattern) {
    return VARIABLE.matcher(pattern).replaceAll("<variable>");
  }
}
