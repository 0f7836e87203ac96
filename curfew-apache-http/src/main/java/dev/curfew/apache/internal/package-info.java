/** What this adapter shares with the Spring Boot starter. It is not an API, and may change. */
@NullMarked
package dev.curfew.apache.internal;

import org.jspecify.annotations.NullMarked;
