/**
 * Counts a request's budget from its arrival, and refuses what cannot finish in time. Not for
 * applications.
 */
@NullMarked
package dev.curfew.spring.admission;

import org.jspecify.annotations.NullMarked;
