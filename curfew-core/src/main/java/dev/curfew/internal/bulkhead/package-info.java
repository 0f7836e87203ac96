/** Permits, and the queue for them. */
@NullMarked
package dev.curfew.internal.bulkhead;

import org.jspecify.annotations.NullMarked;
