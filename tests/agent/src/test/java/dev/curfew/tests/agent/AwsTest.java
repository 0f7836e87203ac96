package dev.curfew.tests.agent;

import static dev.curfew.tests.agent.Stops.CALL;
import static dev.curfew.tests.agent.Stops.ON_PLATFORM_THREAD;
import static dev.curfew.tests.agent.Stops.timeOut;
import static dev.curfew.tests.agent.Stops.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Task;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.ManualClock;
import dev.curfew.test.StallingServer;
import dev.curfew.test.StallingServer.Reply;
import java.net.URI;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** The blocking client, with its default HTTP client and retries. */
@ExtendWith(CurfewExtension.class)
class AwsTest {
  @AutoClose private final StallingServer server = StallingServer.start();

  @AutoClose
  private final S3Client s3 =
      S3Client.builder()
          .endpointOverride(URI.create("http://127.0.0.1:" + server.uri(Reply.OK).getPort()))
          .forcePathStyle(true)
          .region(Region.US_EAST_1)
          .defaultsMode(DefaultsMode.LEGACY)
          .credentialsProvider(
              StaticCredentialsProvider.create(AwsBasicCredentials.create("a", "b")))
          .build();

  /** The pool has 50 connections, so a leak of one in each stop would hang this test. */
  @ParameterizedTest
  @EnumSource(names = {"STALL_BEFORE_HEADERS", "STALL_IN_BODY"})
  void aDownloadStopsAndIsNotRetried(Reply reply, ManualClock clock) {
    int stops = 60;
    for (int i = 1; i <= stops; i++) {
      CompletableFuture<Thread> caller = new CompletableFuture<>();
      Task<String> task =
          (i % 2 == 0 ? CALL : ON_PLATFORM_THREAD)
              .fork(
                  () -> {
                    caller.complete(Thread.currentThread());
                    return download(reply);
                  });
      server.awaitRequests(i);
      // Stopped between two reads, the SDK drains the body in a close(), which is clean-up.
      until(() -> isWaitingFor(reply, caller.join()));

      timeOut(clock, task);

      server.awaitHangUps(i);
    }
    assertThat(server.requests()).hasSize(stops);
    assertThat(CALL.call(() -> download(Reply.OK))).isEqualTo(StallingServer.BODY);
  }

  private static boolean isWaitingFor(Reply reply, Thread caller) {
    String stack = Arrays.toString(caller.getStackTrace());
    return stack.contains("NioSocketImpl.park")
        && (reply != Reply.STALL_IN_BODY || stack.contains("ContentLengthInputStream.read"));
  }

  /** Its path is the bucket's name alone, which the server takes for the name of a reply. */
  private String download(Reply reply) {
    return s3.getBucketPolicy(get -> get.bucket(reply.name())).policy();
  }
}
