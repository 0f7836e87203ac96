package dev.curfew.http;

import dev.curfew.CurfewScope;
import dev.curfew.spi.AdapterScope;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which {@link DeadlineHeader}s a client writes, and to which hosts. It is immutable. It decides
 * only what the next service is told: the deadline closes the call whatever is written.
 */
public final class Propagation {
  private static final Propagation STANDARD = of(DeadlineHeader.EXPECT_WITHIN);
  private static final Propagation OFF = of();

  private final List<DeadlineHeader> headers;

  /** Null for every host. */
  private final @Nullable Predicate<String> hosts;

  private Propagation(List<DeadlineHeader> headers, @Nullable Predicate<String> hosts) {
    this.headers = headers;
    this.hosts = hosts;
  }

  /** {@code Expect-Within}, to every host. */
  public static Propagation standard() {
    return STANDARD;
  }

  /** No header, to any host. */
  public static Propagation off() {
    return OFF;
  }

  /** Exactly these headers, to every host. */
  public static Propagation of(DeadlineHeader... headers) {
    return new Propagation(List.copyOf(Arrays.stream(headers).distinct().toList()), null);
  }

  /**
   * A copy that writes only to the hosts that this one does and that pass the test.
   *
   * @param hosts is given the request's host in lower case, with no port, and an IPv6 address with
   *     no brackets
   */
  public Propagation onlyTo(Predicate<String> hosts) {
    Objects.requireNonNull(hosts, "hosts");
    return new Propagation(headers, host -> allows(host) && hosts.test(plain(host)));
  }

  /**
   * Writes the time that remains in a scope, if it has a deadline. Call it just before each request
   * is sent, a redirect included. Clean-up that a stop spares writes the time that it has.
   *
   * @param existing finds the value that the request has for a header already, or null. A shorter
   *     one is left alone.
   * @param set sets a header, in place of any values that it has
   * @throws dev.curfew.DeadlineExceededException if no time remains: do not send the request
   * @throws dev.curfew.CancelledException if the scope has been cancelled
   */
  public void write(
      CurfewScope scope,
      String host,
      Function<String, @Nullable String> existing,
      BiConsumer<String, String> set) {
    AdapterScope sender = AdapterScope.of(scope);
    Duration remaining = sender.timeLeft().orElse(null);
    if (remaining == null || remaining.isZero()) {
      RuntimeException refusal = sender.refusal();
      if (refusal != null) {
        throw refusal;
      }
      return;
    }
    if (!allows(host)) {
      return;
    }
    long nanos = Notation.nanos(remaining);
    for (DeadlineHeader header : headers) {
      String value = existing.apply(header.headerName());
      long own = value == null ? Notation.UNLIMITED : header.notation.parse(value.strip());
      if (own <= 0 || own > nanos) {
        set.accept(header.headerName(), header.notation.format(nanos));
      }
    }
  }

  boolean allows(String host) {
    return hosts == null || hosts.test(host);
  }

  boolean excludesHosts() {
    return hosts != null && !headers.isEmpty();
  }

  @Override
  public String toString() {
    return "Propagation" + headers.stream().map(DeadlineHeader::headerName).toList();
  }

  private static String plain(String host) {
    boolean bracketed = host.startsWith("[") && host.endsWith("]");
    return (bracketed ? host.substring(1, host.length() - 1) : host).toLowerCase(Locale.ROOT);
  }
}
