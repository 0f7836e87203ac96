package dev.curfew.internal.stack;

import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Require;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The code that an interrupt damages. {@code spared-libraries.txt} has the list and its format. */
public final class SparedLibraries {
  private final List<List<Pattern>> added;

  /** The built-in list, and these further lines. */
  public SparedLibraries(List<String> lines) {
    added = lines.stream().map(SparedLibraries::parse).toList();
  }

  /** Throws {@link IllegalArgumentException} if this is not a line of the list. */
  public static String check(String line) {
    Require.that(
        line.strip().matches("(([\\w$.]+(#[\\w$]+\\*?)?|#[\\w$]+\\*?)(\\s+|$))+"),
        "\""
            + Log.plain(line)
            + "\" names no code; pass the start of a class name, such as \"com.acme.index.\", or"
            + " one with a method, such as \"com.acme.Index#write\"");
    return line.strip();
  }

  boolean anyIn(List<StackTraceElement> frames) {
    return anyIn(BuiltIn.RULES, frames) || anyIn(added, frames);
  }

  /** Whether this is a method that does ordinary work in a {@code catch} or {@code finally}. */
  static boolean worksInHandlers(StackTraceElement frame) {
    return anyIn(BuiltIn.EXCEPTIONS, List.of(frame));
  }

  private static boolean anyIn(List<List<Pattern>> rules, List<StackTraceElement> frames) {
    for (List<Pattern> rule : rules) {
      int found = 0;
      while (found < rule.size() && rule.get(found).isIn(frames)) {
        found++;
      }
      if (found == rule.size()) {
        return true;
      }
    }
    return false;
  }

  private static List<Pattern> parse(String line) {
    return Arrays.stream(line.split("\\s+")).map(Pattern::of).toList();
  }

  private record Pattern(String classPrefix, String method, boolean wholeMethod) {
    static Pattern of(String text) {
      int hash = text.indexOf('#');
      return hash < 0
          ? new Pattern(text, "", false)
          : new Pattern(
              text.substring(0, hash),
              text.substring(hash + 1).replace("*", ""),
              !text.endsWith("*"));
    }

    boolean isIn(List<StackTraceElement> frames) {
      for (StackTraceElement frame : frames) {
        String name = frame.getMethodName();
        if ((wholeMethod ? name.equals(method) : name.startsWith(method))
            && frame.getClassName().startsWith(classPrefix)) {
          return true;
        }
      }
      return false;
    }
  }

  /** Apart, so that the list is read when it is first needed and not when a runtime is made. */
  private static final class BuiltIn {
    private static final List<String> LINES = read();

    static final List<List<Pattern>> RULES =
        LINES.stream().filter(line -> !line.startsWith("!")).map(SparedLibraries::parse).toList();
    static final List<List<Pattern>> EXCEPTIONS =
        LINES.stream()
            .filter(line -> line.startsWith("!"))
            .map(line -> parse(line.substring(1)))
            .toList();

    private static List<String> read() {
      try (InputStream in = SparedLibraries.class.getResourceAsStream("spared-libraries.txt")) {
        return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8)
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("//"))
            .toList();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
