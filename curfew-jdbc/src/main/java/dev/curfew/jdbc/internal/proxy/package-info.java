/** The JDBC objects that the application is given. */
@NullMarked
package dev.curfew.jdbc.internal.proxy;

import org.jspecify.annotations.NullMarked;
