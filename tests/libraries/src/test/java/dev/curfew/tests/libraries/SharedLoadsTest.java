package dev.curfew.tests.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.Resource;
import com.nimbusds.jose.util.ResourceRetriever;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A load that fills a shared cache is spared. Waiting for somebody else's load is not. */
class SharedLoadsTest extends LibraryFixture {
  private static final JWKSelector ANY_KEY = new JWKSelector(new JWKMatcher.Builder().build());

  enum Cache {
    GUAVA,
    CAFFEINE_BOUNDED,
    CAFFEINE_UNBOUNDED,
    CAFFEINE_BULK;

    Function<String, String> loadingWith(UnaryOperator<String> load) {
      return switch (this) {
        case GUAVA ->
            CacheBuilder.newBuilder().build(CacheLoader.<String, String>from(load::apply))
                ::getUnchecked;
        case CAFFEINE_BOUNDED ->
            Caffeine.newBuilder().maximumSize(10).<String, String>build(load::apply)::get;
        case CAFFEINE_UNBOUNDED -> Caffeine.newBuilder().<String, String>build(load::apply)::get;
        case CAFFEINE_BULK -> {
          var cache = Caffeine.newBuilder().<String, String>build();
          yield key -> cache.getAll(Set.of(key), missing -> Map.of(key, load.apply(key))).get(key);
        }
      };
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStoppedLoadStillFillsTheCache(Cache kind) {
    Function<String, String> cache = kind.loadingWith(this::load);

    assertThat(interruptsAtTheGate(() -> events.add(cache.apply("key")))).isFalse();

    assertThat(cache.apply("key")).isEqualTo("load 1");
  }

  /** These waits ignore interrupts. A spared one would use up the time meant for its clean-up. */
  @ParameterizedTest
  @EnumSource(names = "CAFFEINE_BULK", mode = EnumSource.Mode.EXCLUDE)
  void waitingForAnotherLoadIsNotCleanUp(Cache kind) {
    Function<String, String> cache = kind.loadingWith(this::load);
    CompletableFuture<String> other = CompletableFuture.supplyAsync(() -> cache.apply("key"));
    slow.awaitArrivals(1);
    Job waiter =
        start(() -> events.add(cache.apply("key")))
            .blockedIn(kind == Cache.GUAVA ? "waitForValue" : "ConcurrentHashMap.compute");

    stop();
    clock.advance(FOR_EVER);
    stop();
    slow.open();

    waiter.endsUnharmed();
    assertThat(events).containsExactly(other.join());
    assertThat(waiter.task().scope().report().cleanUpCut()).isFalse();
  }

  @Test
  void nimbusFetchesItsKeysAndAWaiterIsInterrupted() throws Exception {
    ResourceRetriever issuer =
        url -> {
          slow.block();
          return new Resource("{\"keys\":[{\"kty\":\"oct\",\"k\":\"AAAA\"}]}", "application/json");
        };
    JWKSource<SecurityContext> keys =
        JWKSourceBuilder.create(URI.create("http://localhost/keys").toURL(), issuer)
            .cache(FOR_EVER.multipliedBy(3).toMillis(), FOR_EVER.toMillis())
            .build();
    Job loader = start(() -> keys.get(ANY_KEY, null)).blockedIn("Gate.pass");
    Job waiter = start(() -> keys.get(ANY_KEY, null)).blockedIn("tryLock");

    stop();

    waiter.endsTimedOut();
    slow.open();
    loader.endsUnharmed();
    assertThat(keys.get(ANY_KEY, null)).hasSize(1);
    assertThat(slow.arrivals()).isOne();
    assertThat(slow.interrupts()).isZero();
  }

  private String load(String key) {
    slow.block();
    return "load " + slow.arrivals();
  }
}
