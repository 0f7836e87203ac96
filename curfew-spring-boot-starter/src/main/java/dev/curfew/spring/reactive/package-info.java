/** What the starter does for a {@code Mono} or a {@code Flux}. */
@NullMarked
package dev.curfew.spring.reactive;

import org.jspecify.annotations.NullMarked;
