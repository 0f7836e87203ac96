package dev.curfew.spring.mvc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.DeadlineExceededException;
import dev.curfew.spring.RequestStoppedException;
import dev.curfew.spring.RequestStoppedException.Write;
import dev.curfew.spring.internal.Log;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Comparator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers a timeout or a refusal that none of the application's exception handlers took. A browser
 * gets the application's error page, and any other client a problem detail.
 */
final class ProblemResolver implements HandlerExceptionResolver {
  private final Supplier<Routes> routes;
  private final Supplier<WebSupport> support;

  ProblemResolver(Supplier<Routes> routes, Supplier<WebSupport> support) {
    this.routes = SingletonSupplier.of(routes);
    this.support = SingletonSupplier.of(support);
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception error) {
    Throwable stop = Timeouts.find(error);
    if (stop == null || response.isCommitted()) {
      return null;
    }
    if (stop instanceof RequestStoppedException answer) {
      send(answer, request, response);
    } else {
      RequestStoppedException answer = answerToInnerCurfew(stop, request, handler);
      support.get().log().add(request, answer, () -> TimeoutLog.failedCall(request, error));
      send(answer, request, response);
    }
    return new ModelAndView();
  }

  /** The request's own scope, if it has one, was not stopped. */
  private RequestStoppedException answerToInnerCurfew(
      Throwable stop, HttpServletRequest request, @Nullable Object handler) {
    Exchange exchange = Exchange.of(request);
    if (exchange == null && routes.get().of(request, handler) != null) {
      return support.get().timeouts().beforeHandler(stop); // an interceptor threw it
    }
    Write write = exchange == null ? Write.UNKNOWN : exchange.write();
    if (stop instanceof DeadlineExceededException timeout
        && Timeouts.writeOf(timeout.tags()) == Write.COMMITTED) {
      write = Write.COMMITTED;
    }
    return support.get().timeouts().inHandler(stop, write);
  }

  /** Gives the answer on a response that has not been committed. */
  static void send(
      RequestStoppedException answer, HttpServletRequest request, HttpServletResponse response) {
    ServerHttpObservationFilter.findObservationContext(request)
        .ifPresent(observation -> observation.setError(answer));
    int status = answer.getStatusCode().value();
    Responses.startOver(response);
    try {
      if (prefersHtml(request)) {
        response.sendError(status, answer.getMessage());
        return;
      }
      HttpStatus known = HttpStatus.resolve(status);
      String title = known == null ? "Error" : known.getReasonPhrase();
      // The texts are all Curfew's own, so this needs no JSON library and no escaping.
      byte[] body =
"""
{"type":"about:blank","title":"%s","status":%s,"detail":"%s","write":"%s"}"""
              .formatted(title, status, answer.getMessage(), answer.write())
              .getBytes(UTF_8);
      response.setStatus(status);
      response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
      response.setContentLength(body.length);
      response.getOutputStream().write(body);
    } catch (IOException e) {
      Log.LOGGER.log(Level.DEBUG, "The client left before it was told of a timeout", e);
    }
  }

  /** Whether the client names HTML, and names no kind of JSON that it likes better. */
  private static boolean prefersHtml(HttpServletRequest request) {
    try {
      return MediaType.parseMediaTypes(Collections.list(request.getHeaders(HttpHeaders.ACCEPT)))
          .stream()
          .filter(type -> isHtml(type) || type.getSubtype().endsWith("json"))
          .filter(type -> type.getQualityValue() > 0)
          .max(Comparator.comparingDouble(MediaType::getQualityValue))
          .map(ProblemResolver::isHtml)
          .orElse(false);
    } catch (InvalidMediaTypeException e) {
      return false;
    }
  }

  private static boolean isHtml(MediaType type) {
    return type.equalsTypeAndSubtype(MediaType.TEXT_HTML);
  }
}
