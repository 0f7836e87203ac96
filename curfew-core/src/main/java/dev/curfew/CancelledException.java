package dev.curfew;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Work was stopped for a reason other than a deadline: a cancel, its parent's failure, shutdown, or
 * an interrupt from elsewhere.
 */
@SuppressWarnings("OverrideThrowableToString") // the message is built on demand
public final class CancelledException extends CancellationException {
  private static final long serialVersionUID = 1;

  final transient @Nullable Stop stop;
  private final transient @Nullable Scope scope;
  private final String reason;
  private volatile @Nullable String message;

  CancelledException(
      @Nullable Stop stop, @Nullable Scope scope, String reason, @Nullable Throwable cause) {
    this(stop, scope, reason);
    if (cause != null) {
      initCause(cause);
    }
    super.fillInStackTrace();
  }

  /** For a task's answer, with no stack: it would be a stop thread's, and cost most of the stop. */
  CancelledException(@Nullable Stop stop, @Nullable Scope scope, String reason) {
    this.stop = stop;
    this.scope = scope;
    this.reason = reason;
  }

  /** The text given to {@link CurfewScope#cancel}, or Curfew's own account of the stop. */
  public String reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    String text = message;
    if (text == null) {
      String work = scope == null ? "The work" : Lineage.describe(scope);
      text = work + " was cancelled: " + Log.plain(reason);
      message = text;
    }
    return text;
  }

  /** Does nothing. The stack, if there is to be one, is taken once, when this is made. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  public Throwable fillInStackTrace() {
    return this;
  }

  /** This error with a stack: the waiter's, if it has none of its own. */
  CancelledException traced() {
    if (getStackTrace().length > 0) {
      return this;
    }
    CancelledException copy = new CancelledException(stop, scope, reason, getCause());
    copy.message = message;
    for (Throwable suppressed : getSuppressed()) {
      copy.addSuppressed(suppressed);
    }
    return copy;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    message = getMessage();
    out.defaultWriteObject();
  }
}
