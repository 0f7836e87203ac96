package dev.curfew.jdbc.internal.cancel;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells writes from reads by their keywords. In doubt, a statement is a write. */
final class SqlText {
  private static final Set<String> READS =
      Set.of(
          ("select with explain values table show describe desc set reset use pragma start savepoint"
                  + " release rollback fetch close lock unlock listen unlisten")
              .split(" "));
  private static final Set<String> CHANGES =
      Set.of("insert", "update", "delete", "merge", "replace", "with");
  private static final Pattern WRITE =
      Pattern.compile(
          "\\b(?:insert|(?<!for\\s)update|delete|merge|replace\\s+into|truncate|create|alter|drop"
              + "|call|commit)\\b",
          Pattern.CASE_INSENSITIVE);

  private SqlText() {}

  /** A write that a function makes inside a {@code select} is not seen. */
  static boolean mayWrite(@Nullable String sql) {
    if (sql == null) {
      return true;
    }
    String verb = firstWord(sql);
    boolean mayHoldAnother = verb.equals("with") || verb.equals("explain") || isSeveral(sql);
    return !READS.contains(verb) || (mayHoldAnother && WRITE.matcher(sql).find());
  }

  /** Whether it is one change of rows, which happens whole or not at all. A procedure is not. */
  static boolean isOneChange(@Nullable String sql) {
    return sql != null && CHANGES.contains(firstWord(sql)) && !isSeveral(sql);
  }

  private static boolean isSeveral(String sql) {
    int end = sql.indexOf(';');
    return end >= 0 && !sql.substring(end + 1).isBlank();
  }

  /** In lower case, past space, comments and opening brackets. Every statement pays for this. */
  private static String firstWord(String sql) {
    int start = 0;
    while (start < sql.length()) {
      if (sql.charAt(start) <= ' ' || sql.charAt(start) == '(') {
        start++;
      } else if (sql.startsWith("--", start)) {
        start = past("\n", sql, start);
      } else if (sql.startsWith("/*", start)) {
        start = past("*/", sql, start + 2);
      } else {
        break;
      }
    }
    int end = start;
    while (end < sql.length() && Character.isLetter(sql.charAt(end))) {
      end++;
    }
    return sql.substring(start, end).toLowerCase(Locale.ROOT);
  }

  private static int past(String mark, String sql, int from) {
    int found = sql.indexOf(mark, from);
    return found < 0 ? sql.length() : found + mark.length();
  }
}
