/** Reads {@code @Budget}, and applies it to the methods of beans. Not for applications. */
@NullMarked
package dev.curfew.spring.budgets;

import org.jspecify.annotations.NullMarked;
