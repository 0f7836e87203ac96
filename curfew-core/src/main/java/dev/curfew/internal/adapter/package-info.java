/** What stands behind {@code dev.curfew.spi}. */
@NullMarked
package dev.curfew.internal.adapter;

import org.jspecify.annotations.NullMarked;
