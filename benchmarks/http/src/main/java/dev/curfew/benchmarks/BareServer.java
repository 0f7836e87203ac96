package dev.curfew.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** A server that does as little as it can, so that it hides none of a client's cost. */
final class BareServer {
  private static final int BLOCK = 100_000;

  /** When the connection of each stalled request, by its number, was seen to close. */
  final Map<Long, CompletableFuture<Long>> closes = new ConcurrentHashMap<>();

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  BareServer() throws IOException {
    inBackground(
        () -> {
          while (true) {
            Socket socket = listener.accept();
            inBackground(() -> serve(socket));
          }
        });
  }

  /** It answers with a body of this many bytes, once it has read an upload of that many. */
  URI reply(int length, int upload) {
    return uri("reply/" + length + "/" + upload);
  }

  /** It never finishes its answer: an even number stalls before the headers, an odd one after. */
  URI stall(long number) {
    return uri("stall/" + number + "/0");
  }

  private URI uri(String path) {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort() + "/" + path + "/");
  }

  private void serve(Socket socket) throws IOException {
    try (socket) {
      socket.setTcpNoDelay(true);
      InputStream in = socket.getInputStream();
      OutputStream out = socket.getOutputStream();
      byte[] request = new byte[1024];
      byte[] reply = new byte[BLOCK + 100];
      // On loopback the head of a request arrives in one piece.
      for (int read = in.read(request); read > 0; read = in.read(request)) {
        String text = new String(request, 0, read, ISO_8859_1);
        String[] path = text.split("/", 5);
        int number = Integer.parseInt(path[2]);
        if (path[1].equals("stall")) {
          stall(number, in, out);
          return;
        }
        for (int left = text.indexOf("\r\n\r\n") + 4 + Integer.parseInt(path[3]) - read;
            left > 0;
            left -= BLOCK) {
          in.readNBytes(reply, 100, Math.min(left, BLOCK));
        }
        byte[] head = head(number).getBytes(ISO_8859_1);
        System.arraycopy(head, 0, reply, 100 - head.length, head.length);
        out.write(reply, 100 - head.length, head.length + Math.min(number, BLOCK));
        for (int sent = BLOCK; sent < number; sent += BLOCK) {
          out.write(reply, 100, BLOCK);
        }
      }
    }
  }

  private void stall(long number, InputStream in, OutputStream out) throws IOException {
    try {
      out.write((number % 2 == 0 ? "" : head(2) + "o").getBytes(ISO_8859_1));
      in.transferTo(OutputStream.nullOutputStream());
    } finally {
      closes.getOrDefault(number, new CompletableFuture<>()).complete(System.nanoTime());
    }
  }

  private static String head(int length) {
    return "HTTP/1.1 200 OK\r\nContent-Length: " + length + "\r\n\r\n";
  }

  private interface Job {
    void run() throws IOException;
  }

  private static void inBackground(Job job) {
    Thread thread =
        new Thread(
            () -> {
              try {
                job.run();
              } catch (IOException e) {
                // The client has reset its connection.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
