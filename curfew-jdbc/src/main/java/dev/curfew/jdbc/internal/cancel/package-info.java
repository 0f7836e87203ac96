/** Driver calls and transactions under a scope. */
@NullMarked
package dev.curfew.jdbc.internal.cancel;

import org.jspecify.annotations.NullMarked;
