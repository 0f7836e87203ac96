package dev.curfew;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Curfew's word that work never started. Any other rejection may have come from inside it. */
@SuppressWarnings("OverrideThrowableToString") // the message is built on demand
final class Refusal extends RejectedExecutionException {
  private static final long serialVersionUID = 1;

  private final transient Scope scope;
  private final transient Supplier<String> why;
  private volatile @Nullable String message;

  Refusal(Scope scope, Supplier<String> why, @Nullable Throwable cause) {
    super(null, cause);
    this.scope = scope;
    this.why = why;
  }

  @Override
  public String getMessage() {
    String text = message;
    if (text == null) {
      text = Lineage.describe(scope) + " was not started: " + why.get();
      message = text;
    }
    return text;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    message = getMessage();
    out.defaultWriteObject();
  }
}
