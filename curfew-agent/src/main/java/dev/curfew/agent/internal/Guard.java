package dev.curfew.agent.internal;

import java.io.Closeable;
import java.io.IOException;

/** Puts socket calls under the scopes of one copy of Curfew. */
public interface Guard {
  /** A read, or a connect. */
  @FunctionalInterface
  interface SocketCall {
    int run() throws IOException;
  }

  /** Whether this thread works for a scope, and is in no adapter's call, {@link #run} included. */
  boolean applies();

  /**
   * Makes a call that the current scope's stop ends by closing the socket. The socket must be open:
   * a client that reads again after a timeout has to learn that it is closed, or would never end.
   */
  int run(Closeable socket, SocketCall call) throws IOException;
}
