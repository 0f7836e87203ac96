package dev.curfew.spi;

import dev.curfew.Work;
import java.io.IOException;
import java.io.InputStream;

/** A blocking body whose reads obey an operation's stop. */
final class GuardedStream extends InputStream {
  private final InputStream body;
  private final Operation operation;

  GuardedStream(InputStream body, Operation operation) {
    this.body = body;
    this.operation = operation;
  }

  @Override
  public int read() throws IOException {
    return guarded(body::read);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return guarded(() -> body.read(into, offset, length));
  }

  @Override
  public int available() throws IOException {
    return body.available();
  }

  @Override
  public void close() throws IOException {
    operation.closeUnread(body::close);
  }

  private int guarded(Work<Integer, IOException> read) throws IOException {
    int result;
    try {
      result = operation.read(read);
    } catch (java.net.SocketTimeoutException e) {
      throw e; // the caller may read again, still under the deadline
    } catch (IOException e) {
      operation.fail(e);
      throw e;
    }
    if (result < 0) {
      operation.succeed();
    }
    return result;
  }
}
