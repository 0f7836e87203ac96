package dev.curfew.spring.mvc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.DeadlineExceededException;
import dev.curfew.Outcome;
import dev.curfew.spring.RequestStoppedException;
import dev.curfew.spring.internal.Log;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Answers a stop or a refusal that none of the application's exception handlers took. */
final class ProblemResolver implements HandlerExceptionResolver {
  private static final int MAX_CAUSES = 16;

  private final int status;
  private final byte[] problem;

  ProblemResolver(int status) {
    this.status = status;
    HttpStatus known = HttpStatus.resolve(status);
    String title = known == null ? "Error" : known.getReasonPhrase();
    // Constant text, so it needs no JSON library and no content negotiation can fail.
    problem =
        ("{\"type\":\"about:blank\",\"title\":\""
                + title
                + "\",\"status\":"
                + status
                + ",\"detail\":\""
                + RequestStoppedException.DETAIL
                + "\"}")
            .getBytes(UTF_8);
  }

  /** Whether an error is a request's stop, or comes of any curfew's deadline or refusal. */
  static boolean isUnavailable(Throwable error) {
    Throwable cause = error;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof RequestStoppedException
          || cause instanceof DeadlineExceededException
          || (cause instanceof RejectedExecutionException
              && Outcome.of(null, cause) instanceof Outcome.Rejected)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception error) {
    if (!isUnavailable(error) || response.isCommitted()) {
      return null;
    }
    Responses.startOver(response);
    response.setStatus(status);
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    response.setContentLength(problem.length);
    try {
      response.getOutputStream().write(problem);
    } catch (IOException e) {
      Log.LOGGER.log(Level.DEBUG, "The client left before it was told of a timeout", e);
    }
    return new ModelAndView();
  }
}
