/** The combinators. */
@NullMarked
package dev.curfew.internal.join;

import org.jspecify.annotations.NullMarked;
