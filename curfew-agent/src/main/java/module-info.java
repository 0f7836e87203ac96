/** Deadlines for any blocking socket, as a Java agent or a socket factory. */
module dev.curfew.agent {
  requires transitive dev.curfew;
  requires transitive java.instrument;
  requires static org.jspecify;
  // The jar has its own copy, under another name.
  requires static org.objectweb.asm;

  exports dev.curfew.agent;
}
