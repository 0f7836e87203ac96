package dev.curfew.benchmarks.service;

import dev.curfew.example.OrTimeoutController;
import dev.curfew.example.OrderPageController;

/** The ways of serving the page. All have the example's budgets and numbers of workers. */
public enum Variant {
  OR_TIMEOUT("orTimeout", OrTimeoutController.class),
  RESILIENCE4J("Resilience4j", Resilience4jPage.class),
  FAILSAFE("Failsafe", FailsafePage.class),
  STRUCTURED_TASK_SCOPE("StructuredTaskScope", TaskScopePage.class),
  HAND_TUNED("Hand-tuned", HandTunedPage.class),
  CURFEW("Curfew", OrderPageController.class);

  private final String title;
  private final Class<?> controller;

  Variant(String title, Class<?> controller) {
    this.title = title;
    this.controller = controller;
  }

  /** The name in the table and the chart. */
  public String title() {
    return title;
  }

  /** Where this variant serves an order. */
  public String path(int order) {
    return (this == OR_TIMEOUT ? "/or-timeout/orders/" : "/orders/") + order;
  }

  Class<?> controller() {
    return controller;
  }
}
