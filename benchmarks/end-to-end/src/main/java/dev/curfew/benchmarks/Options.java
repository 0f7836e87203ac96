package dev.curfew.benchmarks;

import dev.curfew.benchmarks.service.Variant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The command line.
 *
 * @param seconds the scored period of each fault. The warm-up and the healthy rounds grow with it.
 */
record Options(Set<Scenario> scenarios, Set<Variant> variants, int seconds) {
  static final Options FULL =
      new Options(EnumSet.allOf(Scenario.class), EnumSet.allOf(Variant.class), 8);

  private static final int MOST_SECONDS = 60;

  static final String USAGE =
      """
      usage: benchmarks/run end-to-end --main EndToEnd [--scenario A,B] [--variant A,B] [--seconds N]
        --scenario  %s
        --variant   %s
        --seconds   how long each fault is scored, from 1 to %d (default %d)"""
          .formatted(words(Scenario.values()), words(Variant.values()), MOST_SECONDS, FULL.seconds);

  static Options parse(String... args) {
    Set<Scenario> scenarios = FULL.scenarios;
    Set<Variant> variants = FULL.variants;
    int seconds = FULL.seconds;
    for (int i = 0; i < args.length; i += 2) {
      String value = i + 1 < args.length ? args[i + 1] : "";
      switch (args[i]) {
        case "--scenario" -> scenarios = choose(Scenario.class, value);
        case "--variant" -> variants = choose(Variant.class, value);
        case "--seconds" -> seconds = value.matches("\\d{1,9}") ? Integer.parseInt(value) : 0;
        default -> throw new IllegalArgumentException("unknown option " + args[i]);
      }
    }
    if (seconds < 1 || seconds > MOST_SECONDS) {
      throw new IllegalArgumentException("--seconds needs a number from 1 to " + MOST_SECONDS);
    }
    return new Options(scenarios, variants, seconds);
  }

  private static <E extends Enum<E>> Set<E> choose(Class<E> type, String list) {
    E[] choices = type.getEnumConstants();
    Set<E> chosen = EnumSet.noneOf(type);
    for (String name : list.split(",", -1)) {
      chosen.add(
          Arrays.stream(choices)
              .filter(choice -> word(choice).equalsIgnoreCase(name))
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "'" + name + "' is not one of " + words(choices))));
    }
    return chosen;
  }

  private static String words(Enum<?>[] choices) {
    return Arrays.stream(choices).map(Options::word).collect(Collectors.joining(", "));
  }

  private static String word(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
