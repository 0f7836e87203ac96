/**
 * Stops blocking socket reads and connects: all of them with {@link dev.curfew.agent.CurfewAgent},
 * or one client's with {@link dev.curfew.agent.CurfewSocketFactory}.
 */
@NullMarked
package dev.curfew.agent;

import org.jspecify.annotations.NullMarked;
