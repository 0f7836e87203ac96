package dev.curfew.test;

import static dev.curfew.test.StallingServer.BODY;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.test.StallingServer.Reply;
import dev.curfew.test.StallingServer.Request;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One connection of a {@link StallingServer}: it reads requests, and plays the replies. */
final class StallingConnection {
  static final String REDIRECT = "/redirect?to=";

  private static final int DRIP_MILLIS = 20;
  private static final int MAX_LINE = 16 * 1024;
  private static final int MAX_HEADERS = 200;

  private static final String OK = "HTTP/1.1 200 OK\r\n";
  private static final String LENGTH = length(BODY);
  private static final String CHUNKED = "Transfer-Encoding: chunked\r\n\r\n";
  private static final String NO_BODY = length("");
  private static final String LAST_CHUNK = "0\r\n\r\n";
  private static final String BIG_CHUNK = "2000\r\n" + "x".repeat(0x2000) + "\r\n";

  private final StallingServer server;
  private final Socket socket;
  private final InputStream in;

  StallingConnection(StallingServer server, Socket socket) throws IOException {
    this.server = server;
    this.socket = socket;
    this.in = new BufferedInputStream(socket.getInputStream());
  }

  void serve() throws IOException, InterruptedException {
    while (!socket.isClosed()) {
      Request request = readHead();
      server.unanswered.incrementAndGet();
      server.record(request);
      try {
        answer(request);
      } catch (IllegalArgumentException | ProtocolException malformed) {
        write("HTTP/1.1 400 Bad Request\r\nConnection: close\r\n" + NO_BODY);
        return;
      } catch (IOException e) {
        server.hangUps.incrementAndGet();
        throw e;
      } finally {
        server.unanswered.decrementAndGet();
      }
    }
  }

  private void answer(Request request) throws IOException, InterruptedException {
    String target = request.target();
    Reply reply =
        Arrays.stream(Reply.values())
            .filter(one -> target.split("\\?", 2)[0].equals("/" + one.name()))
            .findFirst()
            .orElse(Reply.OK);
    if (reply == Reply.STALL_IN_UPLOAD) {
      server.resumed.await();
    }
    skipBody(request);
    if (target.startsWith(REDIRECT)) {
      URI location = URI.create(URLDecoder.decode(target.substring(REDIRECT.length()), UTF_8));
      write("HTTP/1.1 307 Temporary Redirect\r\nLocation: " + location + "\r\n" + NO_BODY);
    } else {
      play(reply, request);
    }
  }

  private void play(Reply reply, Request request) throws IOException {
    boolean withBody = !request.method().equals("HEAD");
    String body = reply == Reply.ECHO ? request.target().replaceFirst("[^?]*\\??", "") : BODY;
    String end = length(body) + (withBody ? body : "");
    switch (reply) {
      case OK, ECHO, STALL_IN_UPLOAD -> write(OK + end);
      case RETRY_LATER -> write("HTTP/1.1 503 Unavailable\r\nRetry-After: 3600\r\n" + NO_BODY);
      case STALL_BEFORE_HEADERS -> slowly("", "", OK + end);
      case DRIP_HEADERS -> slowly(OK + "Drip: x", "x", "\r\n" + end);
      default -> {
        if (withBody) {
          playBody(reply);
        } else {
          write(OK + end);
        }
      }
    }
  }

  private void playBody(Reply reply) throws IOException {
    switch (reply) {
      case STALL_IN_BODY -> slowly(OK + LENGTH + BODY.charAt(0), "", BODY.substring(1));
      case STALL_IN_UNFRAMED_BODY -> {
        slowly(OK + "Connection: close\r\n\r\n" + BODY.charAt(0), "", BODY.substring(1));
        socket.close();
      }
      case RESET_IN_BODY -> {
        write(OK + LENGTH + BODY.charAt(0));
        socket.setSoLinger(true, 0);
        socket.close();
      }
      case DRIP_BODY -> slowly(OK + CHUNKED, "1\r\nx\r\n", LAST_CHUNK);
      default -> {
        write(OK + CHUNKED);
        while (server.resumed.getCount() > 0) {
          write(BIG_CHUNK);
        }
        write(LAST_CHUNK);
      }
    }
  }

  /** Reads while it waits, since that is how a close is seen at once. */
  private void slowly(String start, String drip, String end) throws IOException {
    write(start);
    socket.setSoTimeout(DRIP_MILLIS);
    while (server.resumed.getCount() > 0) {
      try {
        read();
      } catch (SocketTimeoutException stillThere) {
        write(drip);
      }
    }
    socket.setSoTimeout(0);
    write(end);
  }

  private static String length(String body) {
    return "Content-Length: " + body.length() + "\r\n\r\n";
  }

  private Request readHead() throws IOException {
    String[] start = readLine().split(" ", 3);
    Map<String, List<String>> headers = new LinkedHashMap<>();
    int count = 0;
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      String[] header = line.split(":", 2);
      if (header.length < 2 || ++count > MAX_HEADERS) {
        throw new ProtocolException("malformed headers");
      }
      String name = header[0].toLowerCase(Locale.ROOT);
      headers.computeIfAbsent(name, absent -> new ArrayList<>()).add(header[1].strip());
    }
    if (start.length < 3) {
      throw new ProtocolException("malformed request line");
    }
    headers.replaceAll((name, values) -> List.copyOf(values));
    return new Request(start[0], start[1], Map.copyOf(headers));
  }

  private void skipBody(Request request) throws IOException {
    if (request.header("Expect").isPresent()) {
      write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    if (request.header("Transfer-Encoding").isEmpty()) {
      in.skipNBytes(Long.parseLong(request.header("Content-Length").orElse("0")));
      return;
    }
    for (long size = readChunkSize(); size > 0; size = readChunkSize()) {
      in.skipNBytes(size + 2);
    }
    while (!readLine().isEmpty()) {
      // A trailer.
    }
  }

  private long readChunkSize() throws IOException {
    return Long.parseLong(readLine().split(";", 2)[0].strip(), 16);
  }

  private String readLine() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = read(); next != '\n'; next = read()) {
      if (line.append((char) next).length() > MAX_LINE) {
        throw new ProtocolException("a line is too long");
      }
    }
    return line.toString().stripTrailing();
  }

  private int read() throws IOException {
    int next = in.read();
    if (next < 0) {
      throw new EOFException();
    }
    return next;
  }

  private void write(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
  }
}
