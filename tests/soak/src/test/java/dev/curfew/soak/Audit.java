package dev.curfew.soak;

import dev.curfew.Verdict;
import dev.curfew.soak.Journal.Column;
import dev.curfew.soak.Plan.Handler;
import dev.curfew.soak.Plan.Step;

/** Compares, request by request, what the caller, Tomcat, Curfew and PostgreSQL each say. */
final class Audit {
  private final Journal journal;
  private final Tally tally;

  Audit(Journal journal, Tally tally) {
    this.journal = journal;
    this.tally = tally;
  }

  void check(int seed, int requests, Database database) {
    database.copyRowsTo(journal);
    long orders = 0;
    for (int id = 0; id < requests; id++) {
      Entry entry = new Entry(Plan.of(seed, id));
      checkOutcome(entry);
      checkRows(entry);
      orders += entry.count(Column.ORDERS);
    }
    if (database.sold() != orders) {
      tally.broken("a write was not whole", database.sold() + " sales for " + orders + " orders");
    }
  }

  private void checkOutcome(Entry entry) {
    int arrivals = entry.count(Column.ARRIVALS);
    if (arrivals == 0 && entry.told == Told.NOTHING) {
      tally.add("audit: reset before Tomcat read it");
    } else if (entry.told == null
        || arrivals != 1
        || !isComplete(entry)
        || entry.count(Column.ENDS) != 1) {
      tally.broken("a request did not have exactly one outcome", entry);
    } else if (!agrees(entry.told, entry.verdict) && !isLateButCommitted(entry)) {
      tally.broken("a caller and its scope disagree", entry);
    } else {
      tally.add("audit: one outcome");
      int completions = entry.count(Column.COMPLETIONS);
      if (completions != 1) {
        tally.add("audit: Tomcat completed it " + completions + " times, told " + entry.told);
      }
    }
  }

  /**
   * A broken connection makes Tomcat miscount, with or without the starter. It completes an async
   * request again if the last flush fails, and not at all if a stream's write fails while the
   * thread that started it is still leaving.
   */
  private static boolean isComplete(Entry entry) {
    boolean broken = entry.told == Told.NOTHING || entry.told == Told.CUT_SHORT;
    return switch (entry.count(Column.COMPLETIONS)) {
      case 0 -> broken && entry.plan.handler() == Handler.STREAM;
      case 1 -> true;
      case 2 -> broken;
      default -> false;
    };
  }

  /**
   * A blocking handler that committed, and that its stop never touched, is answered with its value.
   */
  private static boolean isLateButCommitted(Entry entry) {
    Handler handler = entry.plan.handler();
    return entry.told == Told.SUCCESS
        && entry.verdict == Verdict.TIMED_OUT
        && entry.count(Column.ORDERS) == 1
        && (handler == Handler.BLOCKING || handler == Handler.GUARDED);
  }

  private static boolean agrees(Told told, Verdict verdict) {
    return switch (told) {
      case SUCCESS, FALLBACK -> verdict == Verdict.SUCCESS;
      case FAILED -> verdict == Verdict.FAILED;
      case REFUSED -> verdict == Verdict.REJECTED || verdict == Verdict.FAILED; // if it was a part
      case NOTHING -> verdict != Verdict.TIMED_OUT; // which would mean that the leaving was missed
      default -> verdict == Verdict.TIMED_OUT;
    };
  }

  private void checkRows(Entry entry) {
    int orders = entry.count(Column.ORDERS);
    if (entry.count(Column.LINES) != 2 * orders) {
      tally.broken("a write was not whole", entry);
    }
    if (!entry.plan.step().writes() || entry.told == null) {
      return;
    }
    Told word = entry.told == Told.NOTHING ? reported(entry) : entry.told;
    boolean committed = word == Told.SUCCESS || word == Told.TIMED_OUT_COMMITTED;
    boolean mayBeEither = word == Told.TIMED_OUT_COMMIT_UNKNOWN && entry.plan.step() == Step.WRITE;
    if (!mayBeEither && committed != (orders == 1)) {
      tally.broken("the rows contradict what was told", entry);
    }
    String source =
        entry.told == Told.NOTHING
            ? "caller left, report says " + word.name().replace("TIMED_OUT", "CANCELLED")
            : "told " + word;
    tally.add("write: " + source + (orders == 1 ? ", row present" : ", row absent"));
  }

  /** A caller that has left is told nothing, but the report of its scope must still be true. */
  private Told reported(Entry entry) {
    if (entry.verdict == null) {
      return Told.NOT_STARTED;
    }
    return entry.verdict == Verdict.SUCCESS
        ? Told.SUCCESS
        : journal.get(entry.plan.id(), Column.TAGS, Told.values());
  }

  private final class Entry {
    final Plan plan;
    final Told told;
    final Verdict verdict;

    Entry(Plan plan) {
      this.plan = plan;
      this.told = journal.get(plan.id(), Column.TOLD, Told.values());
      this.verdict = journal.get(plan.id(), Column.VERDICT, Verdict.values());
    }

    int count(Column column) {
      return journal.count(plan.id(), column);
    }

    @Override
    public String toString() {
      return "told %s, verdict %s, %d arrivals, %d completions, %d ends, %d orders, %d lines: %s"
          .formatted(
              told,
              verdict,
              count(Column.ARRIVALS),
              count(Column.COMPLETIONS),
              count(Column.ENDS),
              count(Column.ORDERS),
              count(Column.LINES),
              plan);
    }
  }
}
