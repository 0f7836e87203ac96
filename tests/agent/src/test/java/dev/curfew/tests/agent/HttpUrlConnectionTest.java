package dev.curfew.tests.agent;

import static dev.curfew.test.StallingServer.BODY;
import static dev.curfew.tests.agent.Stops.CALL;
import static dev.curfew.tests.agent.Stops.ON_PLATFORM_THREAD;
import static dev.curfew.tests.agent.Stops.timeOut;
import static dev.curfew.tests.agent.Stops.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(CurfewExtension.class)
class HttpUrlConnectionTest {
  @AutoClose private final StallingServer server = StallingServer.start();
  private final AtomicReference<Throwable> error = new AtomicReference<>();

  @ParameterizedTest
  @EnumSource(
      names = {
        "STALL_BEFORE_HEADERS",
        "DRIP_HEADERS",
        "STALL_IN_BODY",
        "STALL_IN_UNFRAMED_BODY",
        "DRIP_BODY",
        "ENDLESS_BODY"
      })
  void aSlowReplyStops(Reply reply, ManualClock clock) throws IOException {
    for (Curfew curfew : List.of(ON_PLATFORM_THREAD, CALL)) {
      int requests = server.requests().size();
      int hangUps = server.hangUps();
      Task<?> task =
          curfew.forkRun(() -> error.set(catchThrowable(() -> drain(open(server.uri(reply))))));
      server.awaitRequests(requests + 1);

      timeOut(clock, task);

      server.awaitHangUps(hangUps + 1);
      assertThat(error.getAndSet(null)).isInstanceOf(SocketTimeoutException.class);
      assertThat(curfew.call(() -> get(server.uri(Reply.OK)))).isEqualTo(BODY);
    }
  }

  @Test
  void aStoppedPostIsNotSentAgain(ManualClock clock) {
    Task<Long> task =
        ON_PLATFORM_THREAD.fork(
            () -> {
              HttpURLConnection post = open(server.uri(Reply.STALL_BEFORE_HEADERS));
              post.setDoOutput(true);
              post.getOutputStream().write('x');
              return drain(post);
            });
    server.awaitRequests(1);

    timeOut(clock, task);

    server.awaitHangUps(1);
    assertThat(server.connectionsAccepted()).isEqualTo(1);
  }

  @Test
  void aPooledSocketOutlivesItsOpenersStopAndObeysItsNextUser(ManualClock clock) {
    CALL.attempt(
        () -> {
          get(server.uri(Reply.OK));
          Curfew.current().cancel("enough");
          return null;
        });
    Task<String> next = ON_PLATFORM_THREAD.fork(() -> get(server.uri(Reply.STALL_IN_BODY)));
    server.awaitRequests(2);
    assertThat(server.connectionsAccepted()).isEqualTo(1);

    timeOut(clock, next);

    server.awaitHangUps(1);
  }

  @Test
  void aThousandStopsLeaveNoConnection(ManualClock clock) {
    for (int i = 1; i <= 1000; i++) {
      Task<String> task = CALL.fork(() -> get(server.uri(Reply.STALL_BEFORE_HEADERS)));
      server.awaitRequests(i);
      timeOut(clock, task);
    }

    server.awaitHangUps(1000);
    until(() -> server.connectionsOpen() == 0);
    assertThat(server.connectionsAccepted()).isEqualTo(1000);
  }

  @Test
  void aReplyOverTlsStops(ManualClock clock, @TempDir Path folder) throws Exception {
    SSLContext tls = selfSigned(folder.resolve("keys.p12"));
    try (StallingServer secure = StallingServer.start(tls)) {
      HttpsURLConnection call = (HttpsURLConnection) open(secure.uri(Reply.STALL_IN_BODY));
      call.setSSLSocketFactory(tls.getSocketFactory());
      Task<?> task = ON_PLATFORM_THREAD.forkRun(() -> error.set(catchThrowable(() -> drain(call))));
      secure.awaitRequests(1);

      timeOut(clock, task);

      secure.awaitHangUps(1);
      assertThat(error.get()).isInstanceOf(SocketTimeoutException.class);
    }
  }

  private static HttpURLConnection open(URI uri) throws IOException {
    return (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
  }

  private static String get(URI uri) throws IOException {
    try (InputStream body = open(uri).getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }

  private static long drain(HttpURLConnection call) throws IOException {
    try (InputStream body = call.getInputStream()) {
      return body.transferTo(OutputStream.nullOutputStream());
    }
  }

  private static SSLContext selfSigned(Path file) throws Exception {
    String password = "changeit";
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                file.toString(),
                "-storepass",
                password)
            .start();
    assertThat(keytool.waitFor()).isZero();
    KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, password.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return tls;
  }
}
