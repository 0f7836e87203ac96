/** Alarms, the wheels that hold them, and the thread that turns the wheels. */
@NullMarked
package dev.curfew.internal.timer;

import org.jspecify.annotations.NullMarked;
