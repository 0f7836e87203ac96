package dev.curfew.micrometer;

import dev.curfew.Verdict;

/** How meters and spans spell an outcome. */
final class Outcomes {
  private Outcomes() {}

  static String tag(Verdict outcome) {
    return switch (outcome) {
      case PENDING -> "pending";
      case SUCCESS -> "success";
      case TIMED_OUT -> "timed_out";
      case CANCELLED -> "cancelled";
      case REJECTED -> "rejected";
      case FAILED -> "failed";
    };
  }
}
