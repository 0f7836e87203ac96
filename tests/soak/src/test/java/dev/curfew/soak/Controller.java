package dev.curfew.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.DeadlineExceededException;
import dev.curfew.Task;
import dev.curfew.spring.Budget;
import dev.curfew.spring.CurfewDeferredResult;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** One route for each {@link Plan.Handler}. */
@RestController
final class Controller {
  private static final String ID = "Request-Id";

  private final int seed;
  private final Shapes shapes;
  private final Watch watch;

  Controller(@Value("${soak.seed}") int seed, Shapes shapes, Watch watch) {
    this.seed = seed;
    this.shapes = shapes;
    this.watch = watch;
  }

  @RequestMapping("/BLOCKING")
  String blocking(@RequestHeader(ID) int id) throws Exception {
    return shapes.run(Plan.of(seed, id));
  }

  @Budget(curfew = "guarded")
  @RequestMapping("/GUARDED")
  String guarded(@RequestHeader(ID) int id) throws Exception {
    return blocking(id);
  }

  @RequestMapping("/CALLABLE")
  Callable<String> callable(@RequestHeader(ID) int id) {
    return () -> onSpringsExecutor(id);
  }

  @RequestMapping("/TASK")
  Task<String> task(@RequestHeader(ID) int id) {
    return shapes.start(Plan.of(seed, id));
  }

  @RequestMapping("/DEFERRED")
  DeferredResult<String> deferred(@RequestHeader(ID) int id) {
    DeferredResult<String> result =
        id % 2 == 0 ? new DeferredResult<>() : new CurfewDeferredResult<>();
    task(id)
        .handle(
            (value, error) ->
                error == null ? result.setResult(value) : result.setErrorResult(error));
    return result;
  }

  /** Commits the response before the work, with a space. */
  @RequestMapping("/STREAM")
  StreamingResponseBody stream(@RequestHeader(ID) int id) {
    return out -> {
      out.write(' ');
      out.flush();
      try {
        out.write(onSpringsExecutor(id).getBytes(UTF_8));
      } catch (Exception e) {
        throw new IOException(e);
      }
    };
  }

  /** Tells the caller only what any application could read from the exception. */
  @ExceptionHandler
  ResponseEntity<String> tell(
      Exception error, HttpServletRequest request, HttpServletResponse response) throws Exception {
    if (response.isCommitted()) {
      throw error;
    }
    int id = Watch.idOf(request);
    Told told = classify(error);
    if (told == null) {
      watch.tally.broken("an error of no known kind", Plan.of(seed, id), error);
      return ResponseEntity.internalServerError().body(error.toString());
    }
    return ResponseEntity.status(told.status).body(told.to(id));
  }

  private static Told classify(Throwable error) {
    Told told = null;
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof DeadlineExceededException timeout) {
        return timeout.started() ? Told.afterStop(timeout.getMessage()) : Told.NOT_STARTED;
      } else if (cause instanceof RejectedExecutionException) {
        return Told.REFUSED;
      } else if (cause instanceof IOException || cause instanceof SQLException) {
        told = Told.FAILED;
      }
    }
    return told;
  }

  /** That executor is not Curfew's, so the context does not come by itself. */
  private String onSpringsExecutor(int id) throws Exception {
    Watch.REQUEST.set(id);
    try {
      return blocking(id);
    } finally {
      Watch.REQUEST.remove();
    }
  }
}
