/**
 * What an adapter is written on: {@link dev.curfew.spi.AdapterScope} for a blocking call, and
 * {@link dev.curfew.spi.Operation} for work with no thread.
 */
@NullMarked
package dev.curfew.spi;

import org.jspecify.annotations.NullMarked;
