package dev.curfew.spring.mvc;

import java.io.IOException;

/** Has its say before anything is done to a {@link GuardedResponse}. */
interface ResponseGate {
  /** Something done to a response. */
  interface Step<X extends Exception> {
    void run() throws X;
  }

  /**
   * Does something that may send bytes.
   *
   * @param length how many bytes of the body that may be, at most
   * @throws IOException if it is too late
   */
  void write(long length, Step<IOException> write) throws IOException;

  /** Writes this many characters. */
  void print(int length, Step<IOException> print) throws IOException;

  /** Does something that sends all that has been written. */
  void flush(Step<IOException> flush) throws IOException;

  /** Does something that completes the response. */
  void end(Step<IOException> last) throws IOException;

  /** Changes the status or a header, unless it is too late. */
  void change(Runnable change);

  /** Whether it is too late for this thread to touch the response. */
  boolean isRefused();
}
