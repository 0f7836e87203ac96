package dev.curfew.jdbc.internal.cancel;

/**
 * What becomes of a read that begins after the stop. A statement that succeeded must hand over its
 * result, so not every read of one may be refused.
 */
public enum AfterStop {
  REFUSE,
  /** The read is made, and cancelled in case it has to wait for the server. */
  CANCEL,
  /** The read is made, and aborted if the server stays silent. */
  FINISH
}
