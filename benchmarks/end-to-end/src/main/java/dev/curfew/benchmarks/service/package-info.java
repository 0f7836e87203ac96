/** The process under test: the order page, in each of the ways that are compared. */
@NullMarked
package dev.curfew.benchmarks.service;

import org.jspecify.annotations.NullMarked;
