/** Deadlines that stop the work. Start at {@link dev.curfew.Curfew}. */
module dev.curfew {
  requires java.management;
  requires static com.google.errorprone.annotations;
  requires static org.jspecify;
  // The jar has its own copy, under another name.
  requires static org.objectweb.asm.tree;

  exports dev.curfew;
  exports dev.curfew.spi;
}
