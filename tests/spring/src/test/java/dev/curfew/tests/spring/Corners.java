package dev.curfew.tests.spring;

import static dev.curfew.tests.spring.Styles.PRODUCER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.Curfew;
import dev.curfew.spring.Budget;
import dev.curfew.spring.CurfewDeferredResult;
import dev.curfew.test.Gate;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.AsyncRequestTimeoutException;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Handlers for one case each. */
@RestController
class Corners {
  private final Probe.Holder probes;
  private final Background background;

  Corners(Probe.Holder probes, Background background) {
    this.probes = probes;
    this.background = background;
  }

  @Budget("1h")
  @GetMapping("/canary")
  String canary() throws InterruptedException {
    probes.current.events.add("canary waits");
    return Gate.cooperative().pass("never");
  }

  @GetMapping("/free/blocking")
  String free() throws InterruptedException {
    probes.current.events.add("outside: " + Curfew.current().isOutside());
    return probes.current.work();
  }

  @Budget(Budget.NONE)
  @GetMapping("/exempt/blocking")
  String exempt() throws InterruptedException {
    return free();
  }

  @GetMapping("/inner/blocking")
  String innerCurfew() {
    return Curfew.of("inner", Duration.ofSeconds(1)).call(probes.current::work);
  }

  @Budget(value = "1s", callerMayStop = true)
  @PostMapping("/search/blocking")
  String search() throws InterruptedException {
    return probes.current.work();
  }

  @Budget("1s")
  @PostMapping("/upload")
  int upload(InputStream body) throws IOException {
    body.read();
    probes.current.events.add("reading");
    return body.readAllBytes().length;
  }

  @Budget(curfew = "narrow")
  @GetMapping("/narrow/blocking")
  String narrow() throws InterruptedException {
    return probes.current.work();
  }

  @Budget("1s")
  @GetMapping("/pay/callable")
  Callable<String> pay() {
    return () -> {
      Curfew.current().pointOfNoReturn();
      return probes.current.work();
    };
  }

  @Budget("1s")
  @GetMapping("/rollback/callable")
  Callable<String> rollback() {
    return () -> Curfew.current().shielded(probes.current::work);
  }

  @Budget(value = "1s", interrupt = false)
  @GetMapping("/uninterrupted/callable")
  Callable<String> uninterrupted() {
    return probes.current::work;
  }

  @Budget(value = Budget.NONE, callerMayStop = true)
  @PostMapping("/chat/sse")
  SseEmitter chat() {
    PRODUCER.fork(probes.current::work);
    return new SseEmitter(0L);
  }

  @GetMapping("/own/task")
  WebAsyncTask<String> ownTask() {
    Probe probe = probes.current;
    WebAsyncTask<String> task =
        new WebAsyncTask<>(
            1000,
            () -> {
              probe.events.add("remaining " + Curfew.current().remaining().orElse(null));
              return probe.work();
            });
    task.onTimeout(() -> "fallback");
    return task;
  }

  @GetMapping("/own/deferred")
  DeferredResult<String> ownDeferred() {
    Probe probe = probes.current;
    DeferredResult<String> result = new DeferredResult<>(1000L, "fallback");
    PRODUCER.forkRun(() -> result.setResult(probe.work()));
    return result;
  }

  @GetMapping("/own/eager")
  DeferredResult<String> eagerProducer() {
    DeferredResult<String> result = new CurfewDeferredResult<>(Duration.ofSeconds(1));
    result.onTimeout(() -> result.setResult("fallback"));
    PRODUCER.fork(probes.current::work).whenComplete((value, e) -> result.setErrorResult(e));
    return result;
  }

  @GetMapping("/own/sse")
  SseEmitter ownSse() throws IOException {
    SseEmitter emitter = new SseEmitter(1000L);
    emitter.send("first");
    emitter.onTimeout(emitter::complete);
    PRODUCER.fork(probes.current::work);
    return emitter;
  }

  @GetMapping("/own/default")
  Callable<String> defaultTimeout() {
    return probes.current::work;
  }

  @Budget("1h")
  @GetMapping("/long/callable")
  Callable<String> longBudget() {
    return probes.current::work;
  }

  @Budget("1s")
  @GetMapping("/future")
  CompletableFuture<String> future() {
    Probe probe = probes.current;
    CompletableFuture<String> future = new CompletableFuture<>();
    future.whenComplete((value, e) -> probe.events.add("cancelled: " + future.isCancelled()));
    return future;
  }

  /** The producers run on an executor of the application's, and ignore their interrupts. */
  @Budget("1s")
  @GetMapping("/producers/{count}")
  DeferredResult<String> producers(@PathVariable int count, @RequestParam boolean plain) {
    Probe probe = probes.current;
    DeferredResult<String> result = plain ? new DeferredResult<>() : new CurfewDeferredResult<>();
    Executor executor = Curfew.current().wrap(job -> new Thread(job).start());
    for (int i = 0; i < count; i++) {
      executor.execute(
          () -> {
            try {
              probe.stubborn.block();
              probe.events.add(result.setResult("produced") ? "accepted" : "refused");
            } finally {
              probe.events.add("finally");
            }
          });
    }
    return result;
  }

  @Budget("1s")
  @GetMapping("/slow-start/blocking")
  SseEmitter slowStart() throws Exception {
    Probe probe = probes.current;
    SseEmitter emitter = new SseEmitter();
    emitter.onCompletion(() -> probe.events.add("completed"));
    emitter.send(probe.stubbornWork());
    return emitter;
  }

  @Budget("1s")
  @GetMapping("/background/blocking")
  String background() throws InterruptedException {
    background.run(probes.current);
    return probes.current.work();
  }

  @Budget("1s")
  @GetMapping("/committed/blocking")
  void committedBlocking(HttpServletResponse response) throws Exception {
    response.getWriter().print("first");
    response.flushBuffer();
    probes.current.work();
  }

  @Budget("1s")
  @GetMapping("/committed/stream")
  StreamingResponseBody committedStream(HttpServletResponse response) {
    Probe probe = probes.current;
    return out -> {
      out.write("first".getBytes(UTF_8));
      response.flushBuffer();
      try {
        probe.work();
      } catch (InterruptedException e) {
        probe.events.add("swallowed");
      }
    };
  }

  @Budget("1s")
  @GetMapping("/committed/sse")
  SseEmitter committedSse() throws IOException {
    Probe probe = probes.current;
    SseEmitter emitter = new SseEmitter();
    emitter.onCompletion(() -> probe.events.add("completed"));
    emitter.send("first");
    PRODUCER.forkRun(
        () -> {
          try {
            probe.work();
          } finally {
            emitter.complete();
          }
        });
    return emitter;
  }

  /** Sends without end, so a client that does not read soon has it blocked in a write. */
  @Budget("1s")
  @GetMapping("/flood/sse")
  SseEmitter floodSse() {
    Probe probe = probes.current;
    SseEmitter emitter = new SseEmitter();
    emitter.onCompletion(() -> probe.events.add("completed"));
    PRODUCER.forkRun(
        () -> {
          try {
            probe.gate.pass();
            while (true) {
              emitter.send("x".repeat(16_000_000));
            }
          } finally {
            probe.events.add("finally");
          }
        });
    return emitter;
  }

  @Budget("1s")
  @GetMapping("/flood/stream")
  StreamingResponseBody floodStream() {
    Probe probe = probes.current;
    return out -> {
      try {
        probe.gate.block();
        while (true) {
          out.write(new byte[16_000_000]);
        }
      } finally {
        probe.events.add("finally");
      }
    };
  }

  @Budget("1s")
  @GetMapping("/late-write/callable")
  Callable<Void> lateWrite(HttpServletResponse response) throws IOException {
    Probe probe = probes.current;
    OutputStream out = response.getOutputStream();
    return () -> writeLate(probe, response, out);
  }

  @Budget("1s")
  @GetMapping("/late-write/blocking")
  void lateWriteOfAFork(HttpServletResponse response) throws Exception {
    Probe probe = probes.current;
    OutputStream out = response.getOutputStream();
    PRODUCER.fork(() -> writeLate(probe, response, out)).await();
  }

  @Budget("1s")
  @GetMapping("/tidy/blocking")
  void tidiesUpAfterAnswering(HttpServletResponse response) throws Exception {
    response.setContentLength(5);
    response.getOutputStream().write("whole".getBytes(UTF_8));
    response.flushBuffer();
    probes.current.work();
  }

  static Void writeLate(Probe probe, HttpServletResponse response, OutputStream out) {
    probe.stubborn.block();
    try {
      response.setStatus(418);
      response.setHeader("X-Late", "late");
      out.write("late".getBytes(UTF_8));
      probe.events.add("written");
    } catch (IOException e) {
      probe.events.add("refused");
    }
    return null;
  }

  static class Background {
    @Async
    void run(Probe probe) {
      probe.events.add("outside: " + Curfew.current().isOutside());
      probe.stubborn.block();
    }
  }

  /** A controller with exception handlers of its own. */
  @RestController
  @Budget("1s")
  static class Handled {
    private final Probe.Holder probes;

    Handled(Probe.Holder probes) {
      this.probes = probes;
    }

    @GetMapping("/handled/blocking")
    String blocking() throws InterruptedException {
      return probes.current.work();
    }

    @GetMapping("/handled/callable")
    Callable<String> callable() {
      return probes.current::work;
    }

    @GetMapping("/handled/stage")
    CompletionStage<String> stage() {
      return PRODUCER.fork(probes.current::work);
    }

    /** Larger than a buffer: Tomcat loses such a response if an interrupt is left. */
    @ExceptionHandler
    ResponseEntity<String> timeout(AsyncRequestTimeoutException e) {
      return ResponseEntity.status(HttpStatus.TOO_MANY_REQUESTS).body("z".repeat(200_000));
    }

    @ExceptionHandler
    ResponseEntity<String> anythingElse(Exception e) {
      probes.current.events.add("catch-all");
      return ResponseEntity.internalServerError().build();
    }
  }
}
