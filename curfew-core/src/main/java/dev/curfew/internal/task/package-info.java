/** The ways to run work, and the future that answers for it. */
@NullMarked
package dev.curfew.internal.task;

import org.jspecify.annotations.NullMarked;
