package dev.curfew.spring.mvc;

import dev.curfew.Curfew;

/**
 * What applies to the requests of one handler, HTTP method and pattern.
 *
 * @param curfew named after the method and pattern
 * @param longLived whether its answers may wait for events, as a long poll's or a stream's do
 * @param budgeted whether the application gave it a budget. If not, it is answered just as Spring
 *     would answer it, and its scope only lets an async timeout stop the work.
 * @param callerMayStop whether a disconnect stops it, and a deadline header shortens its budget
 */
record Route(
    Curfew curfew, Style style, boolean longLived, boolean budgeted, boolean callerMayStop) {
  /** Whether the application has asked Curfew to stop these requests, and guard their responses. */
  boolean isGuarded() {
    return budgeted || callerMayStop;
  }

  /** A task has not begun when its handler returns, so its scope can wait for its timeout. */
  boolean opensScopeLate() {
    return !isGuarded() && style == Style.TASK;
  }
}
