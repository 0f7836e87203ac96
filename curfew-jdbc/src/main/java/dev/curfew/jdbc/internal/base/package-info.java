/** What every other package of this module uses. */
@NullMarked
package dev.curfew.jdbc.internal.base;

import org.jspecify.annotations.NullMarked;
