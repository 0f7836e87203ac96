/** What Curfew's HTTP adapters share. It is not an API, and may change in any release. */
@NullMarked
package dev.curfew.http.internal;

import org.jspecify.annotations.NullMarked;
