/** How a connection is borrowed from a pool, and evicted from it. */
@NullMarked
package dev.curfew.jdbc.internal.pool;

import org.jspecify.annotations.NullMarked;
