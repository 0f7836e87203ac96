/** Plumbing that knows nothing of scopes: time, locks, threads and the log. */
@NullMarked
package dev.curfew.internal.base;

import org.jspecify.annotations.NullMarked;
