/** Deadlines for Reactor's {@code Mono} and {@code Flux}. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.curfew.reactor {
  requires transitive dev.curfew;
  // Static, since the starter brings this module to applications that have no Reactor.
  requires static transitive reactor.core;
  requires static transitive org.reactivestreams;
  requires static org.jspecify;

  exports dev.curfew.reactor;
}
