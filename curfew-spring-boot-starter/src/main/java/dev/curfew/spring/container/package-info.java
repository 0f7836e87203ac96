/**
 * What the Servlet API cannot do, on Tomcat and Jetty: see a client leave, and abort a response.
 * Not for applications.
 */
@NullMarked
package dev.curfew.spring.container;

import org.jspecify.annotations.NullMarked;
