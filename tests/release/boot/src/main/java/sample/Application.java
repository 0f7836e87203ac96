package sample;

import dev.curfew.spring.Budget;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A Boot application with no set-up for Curfew. It calls its own slow handler once, and exits. */
@SpringBootApplication
@RestController
public class Application {
  private static final CountDownLatch INTERRUPTED = new CountDownLatch(1);

  @Budget("2s")
  @GetMapping("/slow")
  String slow() throws InterruptedException {
    try {
      TimeUnit.MINUTES.sleep(1);
      return "too late";
    } catch (InterruptedException e) {
      INTERRUPTED.countDown();
      throw e;
    }
  }

  public static void main(String[] args) throws Exception {
    try (var context = SpringApplication.run(Application.class, args)) {
      String port = context.getEnvironment().getProperty("local.server.port");
      HttpRequest request =
          HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/slow")).build();
      int status = HttpClient.newHttpClient().send(request, BodyHandlers.discarding()).statusCode();
      String handler = INTERRUPTED.getCount() == 0 ? "stopped" : "was not stopped";
      System.out.println("status " + status + "; the handler " + handler);
    }
  }
}
