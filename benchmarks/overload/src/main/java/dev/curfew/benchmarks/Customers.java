package dev.curfew.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Sends one load to several servers at once, in an open loop: a request goes when it is due, on a
 * new connection if all are busy. It is one thread, so that it takes little from the servers.
 */
final class Customers {
  /** A 200, and the second at which it came. */
  record Answer(Visit visit, double at) {}

  private record Server(int port, Deque<SelectionKey> idle, List<Answer> answers) {}

  private record Sent(Server server, Visit visit) {}

  private static final int MOST_CONNECTIONS = 10_000;

  private final ByteBuffer buffer = ByteBuffer.allocate(4096);
  private final long began = System.nanoTime();
  private final Selector selector;

  private Customers(Selector selector) {
    this.selector = selector;
  }

  /** The answers of each server that came within so many seconds. */
  static List<List<Answer>> send(List<Visit> load, List<Integer> ports, double seconds)
      throws IOException {
    List<Server> servers =
        ports.stream()
            .map(port -> new Server(port, new ArrayDeque<>(), new ArrayList<>()))
            .toList();
    try (Selector selector = Selector.open()) {
      new Customers(selector).run(load, servers, seconds);
      for (SelectionKey key : selector.keys()) {
        key.channel().close();
      }
    }
    return servers.stream().map(Server::answers).toList();
  }

  private void run(List<Visit> load, List<Server> servers, double seconds) throws IOException {
    int next = 0;
    while (now() < seconds) {
      for (; next < load.size() && load.get(next).due() <= now(); next++) {
        for (int i = 0; i < servers.size(); i++) {
          send(new Sent(servers.get((next + i) % servers.size()), load.get(next))); // in turns
        }
      }
      selector.select(1);
      for (SelectionKey key : selector.selectedKeys()) {
        proceed(key);
      }
      selector.selectedKeys().clear();
    }
  }

  private void send(Sent sent) throws IOException {
    SelectionKey key = sent.server().idle().pollLast();
    if (key == null) {
      if (selector.keys().size() >= MOST_CONNECTIONS) {
        throw new IOException("the machine is too slow for this load; run fewer variants at once");
      }
      SocketChannel channel = SocketChannel.open();
      channel.configureBlocking(false);
      channel.connect(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), sent.server().port()));
      key = channel.register(selector, 0);
    }
    key.attach(sent);
    key.interestOps(SelectionKey.OP_CONNECT);
    proceed(key);
  }

  private void proceed(SelectionKey key) throws IOException {
    SocketChannel channel = (SocketChannel) key.channel();
    Sent sent = (Sent) key.attachment();
    try {
      if (key.interestOps() == SelectionKey.OP_READ) {
        read(key, channel, sent);
      } else if (channel.finishConnect()) {
        String request = "GET " + sent.visit().target() + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
        channel.write(ByteBuffer.wrap(request.getBytes(US_ASCII)));
        key.interestOps(SelectionKey.OP_READ);
      }
    } catch (IOException e) {
      channel.close(); // no answer, which the score shows
    }
  }

  /** A 200 has no body and comes in one piece. After a 503 Tomcat closes the connection. */
  private void read(SelectionKey key, SocketChannel channel, Sent sent) throws IOException {
    int length = Math.max(0, channel.read(buffer.clear()));
    if (new String(buffer.array(), 0, length, US_ASCII).startsWith("HTTP/1.1 200")) {
      sent.server().answers().add(new Answer(sent.visit(), now()));
      sent.server().idle().add(key.interestOps(0));
    } else {
      channel.close();
    }
  }

  private double now() {
    return (System.nanoTime() - began) / 1e9;
  }
}
