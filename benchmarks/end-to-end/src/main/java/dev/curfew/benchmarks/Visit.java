package dev.curfew.benchmarks;

import java.time.Duration;

/**
 * One request of a load.
 *
 * @param due when it is to be sent, from the load's start
 * @param order no other visit of the load has it, so work can be traced to its request
 * @param hangsUp whether its customer closes the connection after {@link Customers#IMPATIENCE}
 */
record Visit(Duration due, int order, boolean hangsUp) {}
