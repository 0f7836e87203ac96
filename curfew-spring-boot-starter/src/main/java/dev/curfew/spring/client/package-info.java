/** Makes a stop reach the clients of Boot's HTTP builders. Not for applications. */
@NullMarked
package dev.curfew.spring.client;

import org.jspecify.annotations.NullMarked;
