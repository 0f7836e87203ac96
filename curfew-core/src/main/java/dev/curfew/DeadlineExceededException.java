package dev.curfew;

import dev.curfew.internal.failure.StopAccount;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Curfew deadline has passed. The message names the scope whose limit fired, its budget, the path
 * to the work and the tags. The cause, if any, is what the work threw once it was stopped.
 *
 * <p>A timeout does not mean that nothing happened: see {@link #started()}.
 */
@SuppressWarnings("OverrideThrowableToString") // the message is built on demand
public final class DeadlineExceededException extends RuntimeException {
  private static final long serialVersionUID = 2;

  private final StopAccount account;
  private final boolean started;

  /**
   * Only Curfew makes these.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // javadoc allows it
  public DeadlineExceededException(
      StopAccount account, boolean started, @Nullable Throwable cause, boolean traced) {
    super(null, cause, true, traced);
    this.account = account;
    this.started = started;
  }

  /** The name of the scope whose limit fired, which may enclose the one that was working. */
  public String scopeName() {
    return account.subject();
  }

  /**
   * False if none of the caller's work ran, so it is safe to try again. True if some did: it may
   * have taken effect in full, in part or not at all.
   */
  public boolean started() {
    return started;
  }

  /** The tags that the message shows. */
  public Map<String, String> tags() {
    return account.tags();
  }

  @Override
  public String getMessage() {
    return account.message() + (started ? "; its effect is unknown" : ", before it started");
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
