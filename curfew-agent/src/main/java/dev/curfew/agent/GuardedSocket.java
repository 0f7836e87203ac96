package dev.curfew.agent;

import dev.curfew.agent.internal.Guard;
import dev.curfew.agent.internal.Guards;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketAddress;

/** A socket whose reads and connects go through the calling thread's {@link Guard}. */
final class GuardedSocket extends Socket {
  @Override
  public void connect(SocketAddress endpoint, int timeout) throws IOException {
    guarded(
        () -> {
          super.connect(endpoint, timeout);
          return 0;
        });
  }

  @Override
  public InputStream getInputStream() throws IOException {
    InputStream in = super.getInputStream();
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return guarded(in::read);
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return guarded(() -> in.read(into, offset, length));
      }

      @Override
      public int available() throws IOException {
        return in.available();
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  private int guarded(Guard.SocketCall call) throws IOException {
    Guard guard = Guards.forThisThread();
    return guard == null || isClosed() ? call.run() : guard.run(this, call);
  }
}
