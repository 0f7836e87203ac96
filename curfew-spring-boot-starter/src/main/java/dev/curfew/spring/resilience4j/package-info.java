/** Keeps clients' hang-ups from opening Resilience4j's circuit breakers. Not for applications. */
@NullMarked
package dev.curfew.spring.resilience4j;

import org.jspecify.annotations.NullMarked;
