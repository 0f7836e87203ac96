package dev.curfew.tests.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.CurfewRuntime;
import dev.curfew.test.Gate;
import dev.curfew.test.RawClient;
import dev.curfew.test.RawClient.Response;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * With no budget, the starter changes nothing that a client or a handler can see. Each test runs
 * the same requests against one application with the starter and without it, on the real clock.
 */
class InertTest {
  private static final List<String> ASYNC =
      List.of("callable", "task", "stream", "deferred", "future", "sse", "mono", "flux");
  private static final List<String> TYPES =
      Stream.concat(Stream.of("value", "resource", "servlet"), ASYNC.stream()).toList();

  /** The workload: long enough for a header or a watcher, if there were one, to stop it. */
  private static final int WORK_MILLIS = 100;

  private enum Client {
    WAITS,
    SENDS_A_DEADLINE,
    HANGS_UP
  }

  @Test
  void workThatEndsGivesTheSameAnswersAndFreesTheSameThings() throws Exception {
    Map<String, String> plain = run(false, TYPES, List.of("returns", "throws"), "1h");

    assertThat(run(true, TYPES, List.of("returns", "throws"), "1h")).isEqualTo(plain);
    assertThat(plain.get("resource-returns-SENDS_A_DEADLINE")).contains("200", "done", "closed");
    assertThat(plain.get("future-throws-WAITS")).startsWith("500");
  }

  @Test
  void soDoesAnAsyncTimeout() throws Exception {
    // Spring gives a stream of events from a Flux no timeout.
    List<String> types = ASYNC.stream().filter(type -> !type.equals("flux")).toList();
    Map<String, String> plain = run(false, types, List.of("hangs"), "300ms");

    assertThat(run(true, types, List.of("hangs"), "300ms")).isEqualTo(plain);
    assertThat(plain.get("deferred-hangs-WAITS")).contains("503", "onTimeout");
    assertThat(plain.get("mono-hangs-HANGS_UP")).contains("cancelled");
    assertThat(plain.get("sse-hangs-WAITS")).contains("200", "first");
  }

  /** Sends all the requests at once. Returns what became of each. */
  private static Map<String, String> run(
      boolean starter, List<String> types, List<String> endings, String timeout) throws Exception {
    try (ConfigurableApplicationContext app = start(starter, timeout)) {
      assertThat(app.getBeanNamesForType(CurfewRuntime.class)).hasSize(starter ? 1 : 0);
      int port = app.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
      Map<String, Visit> visits = app.getBean(Handlers.class).visits;
      Map<String, RawClient> clients = new TreeMap<>();
      for (String type : types) {
        for (String ending : endings) {
          for (Client kind : Client.values()) {
            String id = type + "-" + ending + "-" + kind;
            visits.put(id, new Visit(type, ending, kind));
            String header = kind == Client.SENDS_A_DEADLINE ? "Expect-Within: 0.001" : "X-No: 1";
            clients.put(id, RawClient.connect(port).get("/" + type + "?id=" + id, header));
          }
        }
      }
      for (String id : clients.keySet()) {
        if (visits.get(id).client == Client.HANGS_UP) {
          // Not while Spring writes a stream's headers, or the two would race.
          String ready = ASYNC.contains(visits.get(id).type) ? "dispatched" : "began";
          WebFixture.eventually(() -> visits.get(id).events.contains(ready));
          clients.get(id).close();
        }
      }
      visits.values().forEach(visit -> visit.clientsAreReady.open());
      Map<String, String> results = new TreeMap<>();
      for (String id : clients.keySet()) {
        try (RawClient client = clients.get(id)) {
          results.put(id, visits.get(id).result(client));
        } catch (RuntimeException e) {
          visits.values().forEach(visit -> visit.hang.open());
          throw new AssertionError(id + (starter ? " with" : " without") + " the starter", e);
        }
      }
      return results;
    }
  }

  private static ConfigurableApplicationContext start(boolean starter, String timeout) {
    return new SpringApplicationBuilder(Handlers.class)
        .properties(
            "server.address=127.0.0.1",
            "server.port=0",
            "server.shutdown=immediate",
            "spring.main.banner-mode=off",
            "logging.level.root=off",
            "spring.task.execution.pool.core-size=64",
            "spring.mvc.async.request-timeout=" + timeout,
            "spring.autoconfigure.exclude="
                + App.autoConfigurations(starter ? "\\.security\\." : "\\.security\\.|curfew"))
        .run();
  }

  /** One request, and what its handler noted. */
  private static final class Visit {
    final String type;
    final String ending;
    final Client client;
    final Set<String> events = new ConcurrentSkipListSet<>();
    final Gate clientsAreReady = Gate.cooperative();

    /** Stubborn, since Spring lets an interrupted callable's own error race with its timeout. */
    final Gate hang = Gate.stubborn();

    Visit(String type, String ending, Client client) {
      this.type = type;
      this.ending = ending;
      this.client = client;
    }

    String work() {
      events.add("began");
      try {
        if (ending.equals("hangs")) {
          return hang.pass("late");
        }
        clientsAreReady.pass();
        Thread.sleep(WORK_MILLIS);
      } catch (InterruptedException e) {
        events.add("interrupted");
      }
      if (ending.equals("throws")) {
        throw new IllegalStateException("failed");
      }
      return "done";
    }

    CompletableFuture<String> inBackground() {
      return CompletableFuture.supplyAsync(this::work, job -> new Thread(job).start());
    }

    String result(RawClient connection) {
      String answer = client == Client.HANGS_UP ? "gone" : answer(connection);
      WebFixture.eventually(() -> events.contains("over"));
      if (ending.equals("hangs") && List.of("callable", "task", "stream").contains(type)) {
        hang.awaitInterrupts(1);
      }
      String result = answer + " " + events;
      hang.open();
      return result;
    }

    private static String answer(RawClient connection) {
      try {
        Response response = connection.read();
        String body = response.body().replaceAll("\"timestamp\":\"[^\"]*\"", "");
        return response.status() + " " + response.headers().get("Content-Type") + " " + body;
      } catch (IOException e) {
        return "broken";
      }
    }
  }

  @RestController
  @EnableAutoConfiguration
  static class Handlers {
    private final Map<String, Visit> visits = new ConcurrentHashMap<>();

    @GetMapping("/value")
    String value(@RequestParam String id) {
      return visits.get(id).work();
    }

    @GetMapping("/resource")
    InputStreamResource resource(@RequestParam String id) {
      Visit visit = visits.get(id);
      return DroppedValueTest.resource(visit.work(), () -> visit.events.add("closed"));
    }

    @GetMapping("/servlet")
    void servlet(@RequestParam String id, HttpServletResponse response) throws IOException {
      String text = visits.get(id).work();
      response.setStatus(202);
      response.getWriter().print(text);
    }

    @GetMapping("/callable")
    Callable<String> callable(@RequestParam String id) {
      return visits.get(id)::work;
    }

    @GetMapping("/task")
    WebAsyncTask<String> task(@RequestParam String id) {
      Visit visit = visits.get(id);
      WebAsyncTask<String> task = new WebAsyncTask<>(visit::work);
      task.onTimeout(() -> "fallback");
      task.onCompletion(() -> visit.events.add("onCompletion"));
      return task;
    }

    @GetMapping("/stream")
    StreamingResponseBody stream(@RequestParam String id) {
      return out -> out.write(visits.get(id).work().getBytes(UTF_8));
    }

    @GetMapping("/deferred")
    DeferredResult<String> deferred(@RequestParam String id) {
      Visit visit = visits.get(id);
      DeferredResult<String> result = new DeferredResult<>();
      result.onTimeout(() -> visit.events.add("onTimeout"));
      result.onCompletion(() -> visit.events.add("onCompletion"));
      visit
          .inBackground()
          .handle(
              (text, error) ->
                  error == null ? result.setResult(text) : result.setErrorResult(error));
      return result;
    }

    @GetMapping("/future")
    CompletableFuture<String> future(@RequestParam String id) {
      Visit visit = visits.get(id);
      CompletableFuture<String> future = visit.inBackground();
      future.handle((text, error) -> future.isCancelled() && visit.events.add("cancelled"));
      return future;
    }

    @GetMapping("/sse")
    SseEmitter sse(@RequestParam String id) throws IOException {
      Visit visit = visits.get(id);
      SseEmitter emitter = new SseEmitter();
      emitter.onCompletion(() -> visit.events.add("onCompletion"));
      if (visit.client != Client.HANGS_UP) { // or the hang-up would race with this write
        emitter.send("first");
      }
      visit.inBackground().whenComplete((text, error) -> emitter.complete());
      return emitter;
    }

    @GetMapping("/mono")
    Mono<String> mono(@RequestParam String id) {
      Visit visit = visits.get(id);
      return Mono.fromFuture(visit::inBackground).doOnCancel(() -> visit.events.add("cancelled"));
    }

    @GetMapping(path = "/flux", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> flux(@RequestParam String id) {
      return Mono.fromFuture(visits.get(id)::inBackground).flux();
    }

    /** Notes when the container has finished with a request. */
    @Bean
    Filter witness() {
      return (request, response, chain) -> {
        Set<String> events = visits.get(request.getParameter("id")).events;
        try {
          chain.doFilter(request, response);
        } finally {
          if (request.isAsyncStarted()) {
            request.getAsyncContext().addListener(new OnComplete(() -> events.add("over")));
            events.add("dispatched");
          } else {
            events.add("over");
          }
        }
      };
    }
  }

  private record OnComplete(Runnable action) implements AsyncListener {
    @Override
    public void onComplete(AsyncEvent event) {
      action.run();
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onError(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {}
  }
}
