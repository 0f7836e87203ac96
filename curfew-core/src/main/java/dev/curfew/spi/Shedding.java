package dev.curfew.spi;

import dev.curfew.Bulkhead.Reason;
import dev.curfew.Curfew;
import dev.curfew.internal.base.Require;

/** For a server that refuses requests because of its own queue, which no bulkhead can see. */
public final class Shedding {
  private Shedding() {}

  /**
   * A copy of the curfew whose work is always refused, for the reason {@link Reason#BACKLOG}. The
   * refusal is reported like any other, and counted on the curfew's bulkhead. In observe-only mode
   * it is only counted.
   *
   * @throws IllegalArgumentException if the curfew has no bulkhead
   */
  public static Curfew refusing(Curfew curfew) {
    if (Require.present(curfew, "curfew").bulkhead().isEmpty()) {
      throw new IllegalArgumentException(curfew + " has no bulkhead to count its refusals");
    }
    return AdapterScope.FACADES.refusing(curfew);
  }
}
