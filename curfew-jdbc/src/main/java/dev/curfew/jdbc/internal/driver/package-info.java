/** How each driver is cancelled and aborted. */
@NullMarked
package dev.curfew.jdbc.internal.driver;

import org.jspecify.annotations.NullMarked;
