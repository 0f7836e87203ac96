/** The scope's state machine, and what ends and lists scopes. It knows nothing of threads' work. */
@NullMarked
package dev.curfew.internal.scope;

import org.jspecify.annotations.NullMarked;
