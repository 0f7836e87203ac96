package dev.curfew;

import dev.curfew.internal.failure.StopAccount;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Work was stopped for a reason other than a deadline: a cancel, its parent's failure, shutdown, or
 * an interrupt from elsewhere.
 */
@SuppressWarnings("OverrideThrowableToString") // the message is built on demand
public final class CancelledException extends CancellationException {
  private static final long serialVersionUID = 2;

  private final StopAccount account;

  /**
   * Only Curfew makes these.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // javadoc allows it
  public CancelledException(StopAccount account, @Nullable Throwable cause, boolean traced) {
    this.account = account;
    if (cause != null) {
      initCause(cause);
    }
    if (traced) {
      super.fillInStackTrace();
    }
  }

  /** The text given to {@code CurfewScope.cancel}, or Curfew's own account of the stop. */
  public String reason() {
    return account.subject();
  }

  @Override
  public String getMessage() {
    return account.message();
  }

  /** Does nothing. The stack, if there is to be one, is taken once, when this is made. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  public Throwable fillInStackTrace() {
    return this;
  }

  /**
   * For Curfew's own use.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // javadoc allows it
  public StopAccount account() {
    return account;
  }
}
