/** Makes a stop reach the application's data sources. Not for applications. */
@NullMarked
package dev.curfew.spring.jdbc;

import org.jspecify.annotations.NullMarked;
