package dev.curfew.spring.reactive;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.reactor.CurfewReactor;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** For a value that may be a Mono or a Flux. Any other is returned as it is, Reactor or no. */
public final class Publishers {
  private static final boolean HAS_REACTOR =
      ClassUtils.isPresent("reactor.core.publisher.Mono", Publishers.class.getClassLoader());

  private Publishers() {}

  /** Puts each subscription under a curfew, if the result is still of the declared type. */
  public static @Nullable Object within(Curfew curfew, Class<?> declared, @Nullable Object value) {
    return HAS_REACTOR ? Reactor.within(curfew, declared, value) : value;
  }

  /** Makes each subscription the work of a scope whose end is seen to elsewhere. */
  public static @Nullable Object workingFor(CurfewScope scope, @Nullable Object value) {
    return HAS_REACTOR ? Reactor.workingFor(scope, value) : value;
  }

  /** Loaded only if Reactor is there. */
  private static final class Reactor {
    static @Nullable Object within(Curfew curfew, Class<?> declared, @Nullable Object value) {
      if (value instanceof Mono<?> mono && declared.isAssignableFrom(Mono.class)) {
        return CurfewReactor.within(curfew, mono);
      } else if (value instanceof Flux<?> flux && declared.isAssignableFrom(Flux.class)) {
        return CurfewReactor.within(curfew, flux);
      }
      return value;
    }

    static @Nullable Object workingFor(CurfewScope scope, @Nullable Object value) {
      if (value instanceof Mono<?> mono) {
        return mono.contextWrite(Context.of(CurfewScope.class, scope));
      } else if (value instanceof Flux<?> flux) {
        return flux.contextWrite(Context.of(CurfewScope.class, scope));
      }
      return value;
    }
  }
}
