package dev.curfew.http;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Saves a change of threads on each response. The client asks for the body on another thread unless
 * the subscriber is of its own making, in case {@code getBody} blocks. Watching one of its own
 * would cost that trust, so the watcher goes inside another that only passes signals on.
 */
final class ClientsOwn {
  /** Null before Java 25. */
  private static final @Nullable Method LIMITING = findLimiting();

  /** The client's subscribers that have their body by their last signal, at the latest. */
  private static final Set<Class<?>> PROMPT =
      Set.of(
          BodySubscribers.ofByteArray().getClass(),
          BodySubscribers.discarding().getClass(),
          BodySubscribers.ofInputStream().getClass(),
          BodySubscribers.ofByteArrayConsumer(bytes -> {}).getClass(),
          BodySubscribers.ofPublisher().getClass(),
          BodySubscribers.ofFile(Path.of("never opened")).getClass());

  /** It gets its body later, which {@link #adapted} cannot wait for. */
  private static final Class<?> ADAPTER =
      BodySubscribers.fromSubscriber(BodySubscribers.discarding()).getClass();

  /** Its subscriber is of the same class as one that runs the caller's own function. */
  private static final Class<?> LINES = BodyHandlers.ofLines().getClass();

  private ClientsOwn() {}

  /** Whether the {@code getBody} of this handler's subscriber is known never to block. */
  static boolean isPrompt(BodyHandler<?> handler, BodySubscriber<?> subscriber) {
    return PROMPT.contains(subscriber.getClass())
        || handler.getClass() == LINES
        || (subscriber.getClass() == ADAPTER && LIMITING != null);
  }

  @SuppressWarnings("unchecked")
  static <T> BodySubscriber<T> around(BodySubscriber<T> prompt) {
    if (LIMITING == null) {
      return adapted(prompt);
    }
    try {
      return (BodySubscriber<T>) LIMITING.invoke(null, prompt, Long.MAX_VALUE);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("BodySubscribers.limiting is public and takes any subscriber", e);
    }
  }

  /**
   * The adapter's future is completed from here. Left alone it would wait for the last byte, even
   * of a stream, and in some releases then for the common pool.
   */
  private static <T> BodySubscriber<T> adapted(BodySubscriber<T> prompt) {
    CompletableFuture<T> value = prompt.getBody().toCompletableFuture();
    BodySubscriber<T> adapter = BodySubscribers.fromSubscriber(prompt, ended -> atEnd(value));
    CompletableFuture<T> answer = adapter.getBody().toCompletableFuture();
    value.whenComplete(
        (body, error) -> {
          if (error == null) {
            answer.complete(body);
          } else {
            answer.completeExceptionally(error);
          }
        });
    return adapter;
  }

  /** Never waits: a body that was cut gets its error later, perhaps from this very thread. */
  private static <T> T atEnd(CompletableFuture<T> value) {
    if (!value.isDone()) {
      throw new CompletionException(new IOException("the body was cut short"));
    }
    return value.join();
  }

  private static @Nullable Method findLimiting() {
    try {
      return BodySubscribers.class.getMethod("limiting", BodySubscriber.class, long.class);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }
}
