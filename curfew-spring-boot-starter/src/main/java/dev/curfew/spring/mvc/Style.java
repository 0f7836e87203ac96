package dev.curfew.spring.mvc;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpEntity;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.function.AsyncServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** How a handler gives its result. */
enum Style {
  /** By returning it. */
  BLOCKING,
  /** By returning work for Spring to run: a callable, an async task or a streaming body. */
  TASK,
  /** By starting the work itself, and returning something that the work will complete. */
  PRODUCER;

  static Style ofDeclared(ResolvableType type) {
    return of(bodyType(type));
  }

  /** Whether a result of this type may wait for events, as a long poll or a stream does. */
  static boolean isLongLived(ResolvableType type) {
    Class<?> body = bodyType(type);
    ReactiveAdapter reactive = ReactiveAdapterRegistry.getSharedInstance().getAdapter(body);
    return isAny(body, DeferredResult.class, ResponseBodyEmitter.class, StreamingResponseBody.class)
        || (reactive != null && reactive.isMultiValue());
  }

  private static Class<?> bodyType(ResolvableType type) {
    Class<?> raw = type.toClass();
    return HttpEntity.class.isAssignableFrom(raw)
        ? type.as(HttpEntity.class).getGeneric().toClass()
        : raw;
  }

  static Style ofValue(@Nullable Object value) {
    Object body = bodyOf(value);
    return body == null ? BLOCKING : of(body.getClass());
  }

  static @Nullable Object bodyOf(@Nullable Object value) {
    return value instanceof HttpEntity<?> entity ? entity.getBody() : value;
  }

  /** Whether an async value is one that Spring subscribes to, such as a Mono or a Flux. */
  static boolean isReactive(@Nullable Object value) {
    Object body = bodyOf(value);
    return body != null && !(body instanceof CompletionStage) && isReactiveType(body.getClass());
  }

  /** Whether an async value may write to the response as it goes. */
  static boolean streams(@Nullable Object value) {
    Object body = bodyOf(value);
    return body instanceof StreamingResponseBody
        || body instanceof ResponseBodyEmitter
        || isReactive(body);
  }

  private static boolean isReactiveType(Class<?> type) {
    return ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
  }

  private static Style of(Class<?> type) {
    return OF_CLASS.get(type);
  }

  private static final ClassValue<Style> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected Style computeValue(Class<?> type) {
          if (isAny(type, Callable.class, WebAsyncTask.class, StreamingResponseBody.class)) {
            return TASK;
          }
          boolean producer =
              isAny(
                      type,
                      DeferredResult.class,
                      CompletionStage.class,
                      ResponseBodyEmitter.class,
                      AsyncServerResponse.class)
                  || isReactiveType(type);
          return producer ? PRODUCER : BLOCKING;
        }
      };

  private static boolean isAny(Class<?> type, Class<?>... parents) {
    return Stream.of(parents).anyMatch(parent -> parent.isAssignableFrom(type));
  }
}
