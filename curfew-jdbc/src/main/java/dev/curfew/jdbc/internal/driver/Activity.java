package dev.curfew.jdbc.internal.driver;

/** What a connection is doing in a call that can be stopped. Drivers cancel each differently. */
public enum Activity {
  STATEMENT,
  BATCH,
  /** Reading a result after {@code execute} has returned. It waits for no lock. */
  FETCH
}
