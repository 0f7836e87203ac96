/**
 * Three class loaders meet here. The JDK's socket is in the boot loader, the agent is in the system
 * loader, and Curfew may be in any loader, or in several. So only {@link
 * dev.curfew.agent.internal.ScopeGuard} names a class of Curfew's, and it is defined anew for each
 * loader that has Curfew.
 */
@NullMarked
package dev.curfew.agent.internal;

import org.jspecify.annotations.NullMarked;
