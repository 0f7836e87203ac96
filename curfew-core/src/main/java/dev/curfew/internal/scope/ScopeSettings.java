package dev.curfew.internal.scope;

import static dev.curfew.internal.base.Nanos.NEVER;
import static dev.curfew.internal.base.Nanos.UNKNOWN;

import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a curfew says of its scopes.
 *
 * @param budget in nanoseconds, or {@code NEVER} if only the enclosing deadline applies
 * @param reserve in nanoseconds, or {@code UNKNOWN} for the default
 * @param bulkhead the public bulkhead, which only reports read
 * @param passive whether the scope only waits for other scopes, as a combinator's does. It is then
 *     never refused, listened to or listed as a straggler.
 */
public record ScopeSettings(
    String name,
    long budget,
    long reserve,
    Map<String, String> tags,
    Interruption interruption,
    boolean detached,
    @Nullable Consumer<Object> discard,
    @Nullable Executor executor,
    @Nullable Object bulkhead,
    boolean passive) {

  /** When a stop interrupts a thread that is not in clean-up. */
  public enum Interruption {
    NOT_AT_ALL,
    WHEN_WAITING,
    AT_ONCE
  }

  /** For a scope of Curfew's own, with no budget. */
  public static ScopeSettings named(String name, boolean passive) {
    return new ScopeSettings(
        name,
        NEVER,
        UNKNOWN,
        Map.of(),
        Interruption.WHEN_WAITING,
        false,
        null,
        null,
        null,
        passive);
  }

  public ScopeSettings asPassive() {
    return new ScopeSettings(
        name, budget, reserve, tags, interruption, detached, discard, executor, null, true);
  }
}
