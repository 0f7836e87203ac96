/** Reads a stack trace: whether it is in clean-up, and what an interrupt would do to it. */
@NullMarked
package dev.curfew.internal.stack;

import org.jspecify.annotations.NullMarked;
