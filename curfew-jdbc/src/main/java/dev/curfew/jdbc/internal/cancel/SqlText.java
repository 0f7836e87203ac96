package dev.curfew.jdbc.internal.cancel;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells writes from reads by their keywords. In doubt, a statement is a write. */
final class SqlText {
  private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.DOTALL;

  /** Space, comments and opening brackets. */
  private static final String LEAD_IN = "(?:[\\s(]++|--[^\\n]*+|/\\*.*?\\*/)*+";

  private static final Pattern READ =
      Pattern.compile(
          LEAD_IN
              + "(?:(with|explain)|select|values|table|show|describe"
              + "|desc|set|reset|use|pragma|start|savepoint|release|rollback|fetch|close|lock|unlock"
              + "|listen|unlisten)\\b",
          FLAGS);
  private static final Pattern WRITE =
      Pattern.compile(
          "\\b(?:insert|(?<!for\\s)update|delete|merge|replace\\s+into|truncate|create|alter|drop"
              + "|call|commit)\\b",
          FLAGS);

  private static final Pattern CHANGE =
      Pattern.compile(LEAD_IN + "(?:insert|update|delete|merge|replace|with)\\b", FLAGS);

  private SqlText() {}

  /** Whether it is one change of rows, which happens whole or not at all. A procedure is not. */
  static boolean isOneChange(@Nullable String sql) {
    if (sql == null) {
      return false;
    }
    int end = sql.indexOf(';');
    return CHANGE.matcher(sql).lookingAt() && (end < 0 || sql.substring(end + 1).isBlank());
  }

  /** A write that a function makes inside a {@code select} is not seen. */
  static boolean mayWrite(@Nullable String sql) {
    if (sql == null) {
      return true;
    }
    Matcher read = READ.matcher(sql);
    if (!read.lookingAt()) {
      return true;
    }
    boolean mayHoldAnother = read.start(1) >= 0 || sql.indexOf(';') >= 0;
    return mayHoldAnother && WRITE.matcher(sql).find();
  }
}
