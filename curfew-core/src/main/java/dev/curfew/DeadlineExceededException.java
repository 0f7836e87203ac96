package dev.curfew;

import java.io.IOException;
import java.io.ObjectOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A Curfew deadline has passed. The message names the scope whose limit fired, its budget, the path
 * to the work and the tags. The cause, if any, is what the work threw once it was stopped.
 *
 * <p>A timeout does not mean that nothing happened: see {@link #started()}.
 */
@SuppressWarnings("OverrideThrowableToString") // the message is built on demand
public final class DeadlineExceededException extends RuntimeException {
  private static final long serialVersionUID = 1;

  final transient Stop stop;
  private final transient Scope scope;
  private final boolean started;
  private transient volatile boolean described;
  private String scopeName = "";
  private String message = "";

  DeadlineExceededException(Stop stop, Scope scope, boolean started, @Nullable Throwable cause) {
    this(stop, scope, started, cause, true);
  }

  private DeadlineExceededException(
      Stop stop, Scope scope, boolean started, @Nullable Throwable cause, boolean traced) {
    super(null, cause, true, traced);
    this.stop = stop;
    this.scope = scope;
    this.started = started;
  }

  /** The name of the scope whose limit fired, which may enclose the one that was working. */
  public String scopeName() {
    describe();
    return scopeName;
  }

  /**
   * False if none of the caller's work ran, so it is safe to try again. True if some did: it may
   * have taken effect in full, in part or not at all.
   */
  public boolean started() {
    return started;
  }

  @Override
  public String getMessage() {
    describe();
    return message;
  }

  /** For a task's answer. The stack of a stop thread says nothing, and costs most of a timeout. */
  static DeadlineExceededException untraced(Stop stop, Scope scope, boolean started) {
    return new DeadlineExceededException(stop, scope, started, null, false);
  }

  /** This timeout once it has come out of work that did run. Others may hold the original. */
  DeadlineExceededException escaped() {
    return started ? this : copy(true);
  }

  /** This timeout with a stack: the waiter's, if it has none of its own. */
  DeadlineExceededException traced() {
    return getStackTrace().length > 0 ? this : copy(started);
  }

  private DeadlineExceededException copy(boolean hadStarted) {
    DeadlineExceededException copy =
        new DeadlineExceededException(stop, scope, hadStarted, getCause());
    if (stop == null) {
      copy.scopeName = scopeName;
      copy.message = message;
    }
    for (Throwable suppressed : getSuppressed()) {
      copy.addSuppressed(suppressed);
    }
    return copy;
  }

  private void describe() {
    if (!described && stop != null) { // a deserialized one has only its text
      scopeName = stop.limiter().curfew.name;
      String effect = started ? "; its effect is unknown" : ", before it started";
      message = stop.describe() + " in " + Lineage.describe(scope) + effect;
      described = true;
    }
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    describe();
    out.defaultWriteObject();
  }
}
