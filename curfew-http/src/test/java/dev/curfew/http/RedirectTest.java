package dev.curfew.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When Curfew follows the redirects, to keep its header from a host, it does as the JDK does. */
@ExtendWith(CurfewExtension.class)
class RedirectTest {
  private static final Curfew CALL = Curfew.of("call", Duration.ofMinutes(1));

  @AutoClose private final StallingServer server = StallingServer.start();
  private final HttpClient bare =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .followRedirects(HttpClient.Redirect.NORMAL)
          .build();
  private final HttpClient client =
      CurfewHttp.wrap(bare, Propagation.standard().onlyTo("127.0.0.1"::equals));

  @ParameterizedTest
  @ValueSource(ints = {300, 301, 302, 303, 307, 308})
  void eachStatusLeadsToTheSameRequest(int status) throws Exception {
    for (String method : List.of("GET", "POST", "DELETE")) {
      assertThat(CALL.call(() -> follow(client, method, status)))
          .isEqualTo(follow(bare, method, status));
    }
  }

  @Test
  void aLongChainEndsAtTheSameResponse() throws Exception {
    URI uri = server.uri(Reply.OK);
    for (int redirects = 1; redirects <= 6; redirects++) {
      uri = server.redirectTo(uri);
      HttpRequest request = HttpRequest.newBuilder(uri).build();
      List<String> expected = chain(bare.send(request, BodyHandlers.ofString()));
      assertThat(chain(CALL.call(() -> client.send(request, BodyHandlers.ofString()))))
          .isEqualTo(expected);
      assertThat(chain(CALL.call(() -> client.sendAsync(request, BodyHandlers.ofString()).get())))
          .isEqualTo(expected);
    }
  }

  @Test
  void credentialsStayWithTheirOrigin() throws Exception {
    try (StallingServer other = StallingServer.start()) {
      URI uri = server.redirectTo(server.redirectTo(other.uri(Reply.OK)));
      HttpRequest request =
          HttpRequest.newBuilder(uri).headers("Authorization", "secret", "Accept", "a/b").build();
      CALL.call(() -> client.send(request, BodyHandlers.discarding()));

      assertThat(server.requests().get(1).header("Authorization")).contains("secret");
      assertThat(other.requests().get(0).headers())
          .containsKey("accept")
          .doesNotContainKey("authorization");
    }
  }

  /** The final status, method and body. */
  private String follow(HttpClient with, String method, int status) throws Exception {
    try (ServerSocket redirector = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      URI uri = URI.create("http://127.0.0.1:" + redirector.getLocalPort());
      var request = HttpRequest.newBuilder(uri).method(method, BodyPublishers.noBody()).build();
      var answer = with.sendAsync(request, BodyHandlers.ofString());
      redirectOnce(redirector, status);
      HttpResponse<String> response = answer.get();
      return response.statusCode() + " " + response.request().method() + " " + response.body();
    }
  }

  private void redirectOnce(ServerSocket redirector, int status) throws IOException {
    try (Socket socket = redirector.accept()) {
      var lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).lines();
      assertThat(lines.takeWhile(line -> !line.isEmpty()).toList()).isNotEmpty();
      String reply =
          "HTTP/1.1 %d Go\r\nLocation: %s\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
              .formatted(status, server.uri(Reply.OK));
      socket.getOutputStream().write(reply.getBytes(UTF_8));
    }
  }

  private static List<String> chain(HttpResponse<String> last) {
    List<String> chain = new ArrayList<>();
    for (var next = Optional.of(last); next.isPresent(); next = next.get().previousResponse()) {
      chain.add(next.get().statusCode() + " " + next.get().uri() + " " + next.get().body());
    }
    return chain;
  }
}
