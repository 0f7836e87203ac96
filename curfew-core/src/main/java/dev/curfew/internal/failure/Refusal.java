package dev.curfew.internal.failure;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Curfew's word that work never started. Any other rejection may have come from inside it. */
@SuppressWarnings("OverrideThrowableToString") // the message is built on demand
public final class Refusal extends RejectedExecutionException {
  private static final long serialVersionUID = 1;

  private final transient Supplier<String> describe;
  private volatile @Nullable String message;

  public Refusal(Supplier<String> describe, @Nullable Throwable cause) {
    super(null, cause);
    this.describe = describe;
  }

  @Override
  public String getMessage() {
    String text = message;
    if (text == null) {
      text = describe.get();
      message = text;
    }
    return text;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    message = getMessage();
    out.defaultWriteObject();
  }
}
