/** What the starter's packages share. Not for applications. */
@NullMarked
package dev.curfew.spring.internal;

import org.jspecify.annotations.NullMarked;
