/** Runs Spring MVC requests under their budgets. Not for applications. */
@NullMarked
package dev.curfew.spring.mvc;

import org.jspecify.annotations.NullMarked;
