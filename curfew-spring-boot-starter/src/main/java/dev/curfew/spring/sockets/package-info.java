/** Tells of the clients that only the agent stops, and of those that nothing does. */
@NullMarked
package dev.curfew.spring.sockets;

import org.jspecify.annotations.NullMarked;
