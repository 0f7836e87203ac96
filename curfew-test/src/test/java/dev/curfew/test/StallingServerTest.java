package dev.curfew.test;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.test.StallingServer.Reply;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StallingServerTest {
  @AutoClose private final StallingServer server = StallingServer.start();

  @Test
  void oneConnectionServesUploadsOfBothKindsAndAHead() throws IOException {
    String replies =
        exchange(
            "POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\n\r\n"
                + "POST /b HTTP/1.1\r\nContent-Length: 2\r\nX-Id: 7\r\n\r\nab"
                + "HEAD /STALL_IN_BODY HTTP/1.1\r\n\r\n");
    String head = "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n";
    assertThat(replies).isEqualTo(head + "curfew" + head + "curfew" + head);
    assertThat(server.requests().get(1).header("x-ID")).contains("7");
    assertThat(server.hangUps()).isZero();
  }

  @Test
  void aClientThatLeavesDuringAStallHasHungUp() throws IOException {
    assertThat(exchange("GET /STALL_IN_BODY HTTP/1.1\r\n\r\n")).endsWith("\r\n\r\nc");
    server.awaitHangUps(1);
  }

  @Test
  void anEchoHasTheQueryAsItsBody() throws IOException {
    String ok = "HTTP/1.1 200 OK\r\nContent-Length: ";
    assertThat(exchange("GET /ECHO?a=1?b HTTP/1.1\r\n\r\nGET /ECHO HTTP/1.1\r\n\r\n"))
        .isEqualTo(ok + "5\r\n\r\na=1?b" + ok + "0\r\n\r\n");
  }

  @Test
  void aResetIsAnErrorToTheClientAndNotItsHangUp() throws IOException {
    try (Socket socket = connect()) {
      socket.getOutputStream().write("GET /RESET_IN_BODY HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
      assertThatThrownBy(socket.getInputStream()::readAllBytes).isInstanceOf(SocketException.class);
    }
    assertThat(server.hangUps()).isZero();
  }

  @Test
  void aMalformedLengthGetsA400() throws IOException {
    assertThat(exchange("POST / HTTP/1.1\r\nContent-Length: two\r\n\r\n"))
        .startsWith("HTTP/1.1 400");
  }

  @Test
  void closingEndsStalledConnectionsAndFreesThePort() throws IOException {
    try (Socket socket = connect()) {
      socket.getOutputStream().write("PUT /STALL_IN_UPLOAD HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
      server.awaitRequests(1);
      server.close();
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
    assertThat(server.connectionsOpen()).isZero();
    assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
  }

  private String exchange(String requests) throws IOException {
    try (Socket socket = connect()) {
      socket.getOutputStream().write(requests.getBytes(US_ASCII));
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }

  private Socket connect() throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), server.uri(Reply.OK).getPort());
  }
}
