package dev.curfew.agent.internal;

/** Writes to standard error, since a logger made this early would fix the logging set-up too. */
final class Warning {
  private Warning() {}

  static void print(String consequence, Object reason) {
    System.err.println("WARNING: curfew-agent: " + consequence + ": " + reason);
  }
}
