package dev.curfew.benchmarks;

import dev.curfew.Curfew;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cheapest read there is: one byte that has arrived. {@link AgentCost} runs it both ways. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(SocketRead.READS)
@Warmup(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 8, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up
public class SocketRead {
  static final int READS = 4096;
  private static final Curfew CALL = Curfew.of("call", Duration.ofMinutes(1));

  private final byte[] bytes = new byte[READS];
  private Socket client;
  private Socket server;

  @Setup
  public void connect() throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      client = new Socket(listener.getInetAddress(), listener.getLocalPort());
      server = listener.accept();
      server.setTcpNoDelay(true);
    }
  }

  @TearDown
  public void disconnect() throws IOException {
    client.close();
    server.close();
  }

  @Benchmark
  public int outsideAnyCurfew() throws IOException {
    server.getOutputStream().write(bytes);
    InputStream in = client.getInputStream();
    int count = 0;
    while (count < READS) {
      count += in.read(bytes, 0, 1);
    }
    return count;
  }

  @Benchmark
  public int underACurfew() throws IOException {
    return CALL.call(this::outsideAnyCurfew);
  }
}
