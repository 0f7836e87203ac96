package dev.curfew.spring.mvc;

import java.io.IOException;

/**
 * Keeps a request under its budget while Spring turns its value or view into bytes, since that can
 * run queries: a lazy collection is loaded when it is first read.
 *
 * <p>The time that a client takes to download the answer is not the application's, and must not be
 * cut short. So the request leaves its scope at the first flush, or once the answer is too large
 * for a socket to take without waiting. Only the thread that writes the answer uses this.
 */
final class AnswerGate implements ResponseGate {
  private static final long BYTES_UNDER_BUDGET = 64 * 1024;

  private final RequestScope scope;
  private final Runnable leaveScope;
  private long bytes;
  private boolean left;

  /** The action throws if a stop has spoilt the answer. */
  AnswerGate(RequestScope scope, Runnable leaveScope) {
    this.scope = scope;
    this.leaveScope = leaveScope;
  }

  @Override
  public void write(long length, Step<IOException> write) throws IOException {
    bytes += length;
    if (left || bytes > BYTES_UNDER_BUDGET || scope.lost()) {
      flush(write);
    } else {
      scope
          .adapter()
          .uninterrupted(
              () -> {
                write.run();
                return true;
              });
    }
  }

  @Override
  public void print(int length, Step<IOException> print) throws IOException {
    write(length, print);
  }

  @Override
  public void flush(Step<IOException> flush) throws IOException {
    if (!left) {
      leaveScope.run();
      left = true;
    }
    flush.run();
  }

  @Override
  public void end(Step<IOException> last) throws IOException {
    flush(last);
  }

  @Override
  public void change(Runnable change) {
    change.run();
  }

  @Override
  public boolean isRefused() {
    return false;
  }
}
