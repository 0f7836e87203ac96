/** Turns exceptions into outcomes, and back. */
@NullMarked
package dev.curfew.internal.failure;

import org.jspecify.annotations.NullMarked;
