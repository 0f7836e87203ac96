/** Deadlines for Reactor. Start at {@link dev.curfew.reactor.CurfewReactor}. */
@NullMarked
package dev.curfew.reactor;

import org.jspecify.annotations.NullMarked;
