package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import dev.curfew.CurfewScope;
import dev.curfew.http.DeadlineHeader;
import dev.curfew.http.DeadlineHeaders;
import dev.curfew.http.Propagation;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Reading and writing the deadline headers, beside code written by hand for {@code Expect-Within}
 * alone. {@link Costs#run} has the arguments.
 */
public final class HeaderCost {
  private static final String NAME = "expect-within";
  private static final Curfew LOCAL = Curfew.of("request", Duration.ofHours(1));

  /** Keeps the results alive. */
  private static final List<Object> SINK = new ArrayList<>(List.of(""));

  private HeaderCost() {}

  public static void main(String[] args) throws Exception {
    Costs costs = new Costs("Curfew");
    Map<String, String> sent = new HashMap<>(Map.of(NAME, "1.523"));
    add(
        costs,
        "`read` from a lookup",
        () -> parse(Objects.requireNonNull(sent.get(NAME))),
        () -> DeadlineHeaders.read(sent::get));
    for (int size : List.of(10, 100)) {
      Map<String, List<String>> headers = new HashMap<>(Map.of("Expect-Within", List.of("1.523")));
      for (int i = 1; i < size; i++) {
        headers.put("X-Header-" + i, List.of("value"));
      }
      add(
          costs,
          "`read` from a map of " + size,
          () -> scan(headers),
          () -> DeadlineHeaders.read(headers));
    }
    Optional<Duration> left = Optional.of(Duration.ofMillis(1523));
    add(
        costs,
        "`shorten`",
        () -> LOCAL.withBudget(left.get()),
        () -> DeadlineHeaders.shorten(LOCAL, left));
    add(
        costs,
        "`format`",
        () -> format(left.get()),
        () -> DeadlineHeader.EXPECT_WITHIN.format(left.get()));
    CurfewScope scope = LOCAL.call(Curfew::current);
    Map<String, String> out = new HashMap<>();
    add(
        costs,
        "`Propagation.write`",
        () -> {
          out.put(NAME, format(scope.remaining().orElseThrow()));
          return out;
        },
        () -> {
          Propagation.standard().write(scope, "host", name -> null, out::put);
          return out;
        });
    costs.run(args);
  }

  private static void add(Costs costs, String name, Supplier<Object> bare, Supplier<Object> own) {
    costs.add(
        name,
        List.of(
            Costs.repeat(1000, () -> SINK.set(0, bare.get())),
            Costs.repeat(1000, () -> SINK.set(0, own.get()))));
  }

  private static Optional<Duration> scan(Map<String, List<String>> headers) {
    Optional<Duration> found = Optional.empty();
    for (Map.Entry<String, List<String>> header : headers.entrySet()) {
      if (NAME.equalsIgnoreCase(header.getKey())) {
        found = parse(header.getValue().get(0));
      }
    }
    return found;
  }

  private static Optional<Duration> parse(String seconds) {
    return Optional.of(Duration.ofNanos((long) (Double.parseDouble(seconds) * 1e9)));
  }

  private static String format(Duration left) {
    return BigDecimal.valueOf(left.toMillis(), 3).toString();
  }
}
