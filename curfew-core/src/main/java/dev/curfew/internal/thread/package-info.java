/** What a stop does to the threads that work for a scope. */
@NullMarked
package dev.curfew.internal.thread;

import org.jspecify.annotations.NullMarked;
