/** Admission beside other limiters, on a real server in an open loop. */
@NullMarked
package dev.curfew.benchmarks;

import org.jspecify.annotations.NullMarked;
