package dev.curfew.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Runs a request handler, or any bean's method, under a curfew. On a class it applies to every
 * handler of a controller, and to every public method of any other bean. A method's own annotation
 * replaces its class's.
 *
 * <p>A handler's budget lasts until it has its result, however that arrives. On any other method
 * the curfew is outside the transaction, and covers a returned {@link CompletableFuture} or {@link
 * CompletionStage}, the wait for a plain {@code Future}, and each subscription to a {@code Mono} or
 * {@code Flux}. A future that Curfew did not make is never cancelled. As with
 * {@code @Transactional}, a bean's call to itself is not seen.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Budget {
  /** Exempts a method from its class's budget and from {@code curfew.web.budget}. */
  String NONE = "none";

  /**
   * A duration such as {@code 800ms} or {@code PT0.8S}, a placeholder for one, or {@link #NONE}.
   */
  String value() default "";

  /**
   * The name of an entry in {@code curfew.curfews}, whose settings apply. A {@link #value} replaces
   * its budget.
   */
  String curfew() default "";

  /**
   * Lets a disconnect or a deadline header stop this handler whatever the HTTP method. By default
   * they stop only GET and HEAD, since half a POST is worse than a late one. With {@link #NONE},
   * only a disconnect does.
   */
  boolean callerMayStop() default false;

  /** False if a stop must never interrupt the work. Its SQL and HTTP calls are still stopped. */
  boolean interrupt() default true;

  /** True if the method ignores its caller's deadline and stop, and has only its own budget. */
  boolean detached() default false;
}
