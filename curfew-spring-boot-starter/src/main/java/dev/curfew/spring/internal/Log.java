package dev.curfew.spring.internal;

/** The starter's logger. */
public final class Log {
  public static final System.Logger LOGGER = System.getLogger("dev.curfew.spring");

  private Log() {}
}
