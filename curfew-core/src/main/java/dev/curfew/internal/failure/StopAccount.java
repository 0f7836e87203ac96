package dev.curfew.internal.failure;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What an exception says of its stop. The text is made only if somebody reads it, since most
 * timeouts meet a fallback that does not.
 */
public final class StopAccount implements java.io.Serializable {
  private static final long serialVersionUID = 1;

  private record Text(String subject, Map<String, String> tags, String message)
      implements java.io.Serializable {}

  private final transient @Nullable Object stop;

  /** These three are null in an account that has been deserialized, which has only its text. */
  private final transient Supplier<String> subject;

  private final transient Supplier<Map<String, String>> tags;
  private final transient Function<Map<String, String>, String> message;
  private volatile @Nullable Text text;

  /**
   * Makes an account.
   *
   * @param stop the stop's identity, if it is one of Curfew's
   * @param subject for a timeout the name of the scope whose limit fired, else the reason
   */
  public StopAccount(
      @Nullable Object stop,
      Supplier<String> subject,
      Supplier<Map<String, String>> tags,
      Function<Map<String, String>, String> message) {
    this.stop = stop;
    this.subject = subject;
    this.tags = tags;
    this.message = message;
  }

  /** For a cancel outside any scope. */
  public static StopAccount cancelled(String reason) {
    return new StopAccount(
        null, () -> reason, Map::of, none -> "The work was cancelled: " + reason);
  }

  public StopAccount retagged(UnaryOperator<Map<String, String>> change) {
    return tags == null
        ? this
        : new StopAccount(stop, subject, () -> change.apply(tags()), message);
  }

  boolean isOf(Object other) {
    return stop == other;
  }

  public String subject() {
    return subject == null ? text().subject : subject.get();
  }

  public Map<String, String> tags() {
    return text().tags;
  }

  public String message() {
    return text().message;
  }

  private Text text() {
    Text known = text;
    if (known == null) {
      Map<String, String> now = tags.get();
      known = new Text(subject.get(), now, message.apply(now));
      text = known;
    }
    return known;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    text = text();
    out.defaultWriteObject();
  }
}
