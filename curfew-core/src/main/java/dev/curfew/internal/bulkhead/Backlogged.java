package dev.curfew.internal.bulkhead;

import java.util.function.Supplier;

/** A bulkhead as it is for requests that their server has decided to refuse. */
record Backlogged(Permits bulkhead) implements PermitQueue {
  @Override
  public Admission request(Permit permit) {
    bulkhead.count(permit, Admission.BACKLOG);
    return permit.isObserved() ? bulkhead.request(permit) : Admission.BACKLOG;
  }

  @Override
  public void withdraw(Permit permit) {
    bulkhead.withdraw(permit);
  }

  @Override
  public void giveBack(Permit permit) {
    bulkhead.giveBack(permit);
  }

  @Override
  public Supplier<String> describeNow() {
    return bulkhead.describeNow();
  }
}
