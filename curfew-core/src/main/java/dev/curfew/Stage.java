package dev.curfew;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The half of {@link Task} that derives new stages.
 *
 * <p>Each method makes two futures. The inner one runs the function; the caller gets a relay of it.
 * {@link CompletableFuture} skips a function whose own future has been completed, so with only one,
 * cancelling {@code task.whenComplete(cleanUp)} would skip the clean-up. Both steps are the JDK's
 * own, which complete a chain of any length without recursion.
 */
@SuppressWarnings("NullAway") // the overrides keep the JDK's signatures, which have no annotations
abstract sealed class Stage<T extends @Nullable Object> extends CompletableFuture<T> permits Task {
  /** Adds a dependent of Curfew's own: no scope, no context, no relay. */
  final <U extends @Nullable Object> CompletableFuture<U> listen(
      BiFunction<? super T, @Nullable Throwable, ? extends U> listener) {
    return super.handle(listener);
  }

  private Task<T> task() {
    return (Task<T>) this;
  }

  private Attachment here() {
    task().markSeen();
    return new Attachment(task());
  }

  private <U> Task<U> then(CompletableFuture<U> inner) {
    return relay(inner, task().upstream(), false);
  }

  private <U> Task<U> with(CompletionStage<?> other, CompletableFuture<U> inner) {
    Upstream second = other instanceof Task<?> task ? task.upstream() : null;
    return relay(adopt(inner), Upstream.both(task().upstream(), second), true);
  }

  /** If only the other stage of an "either" is done, the JDK derives the result from that one. */
  private <U> CompletableFuture<U> adopt(CompletableFuture<U> inner) {
    if (inner instanceof Task<U> own && own.scope == task().scope) {
      return inner;
    }
    Task<U> own = task().newIncompleteFuture();
    inner.handle(
        (value, error) -> error == null ? own.answer(value) : own.answerExceptionally(error));
    return own;
  }

  private <A, U> Task<U> compose(
      Function<? super A, ? extends CompletionStage<U>> fn,
      Function<Function<A, CompletionStage<U>>, CompletableFuture<U>> attach) {
    Upstream work = Upstream.both(task().upstream(), null);
    return relay(attach.apply(here().composing(fn, work)), work, true);
  }

  /**
   * The future that the caller gets.
   *
   * @param mixed whether the stage stands for more than one piece of work. One of them may then
   *     have run, though the one that timed out had not started.
   */
  private static <U> Task<U> relay(
      CompletableFuture<U> inner, @Nullable Upstream work, boolean mixed) {
    if (inner.isDone() && !inner.isCompletedExceptionally()) {
      return (Task<U>) inner; // the function has run
    }
    Task<U> relay = ((Stage<U>) inner).relay(mixed);
    relay.follow(work);
    return relay;
  }

  private Task<T> relay(boolean mixed) {
    return (Task<T>) (mixed ? super.exceptionally(Failures::rethrowAsStarted) : super.copy());
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenApply(Function<? super T, ? extends U> fn) {
    return then(super.thenApply(here().function(fn)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenApplyAsync(Function<? super T, ? extends U> fn) {
    return thenApplyAsync(fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenApplyAsync(
      Function<? super T, ? extends U> fn, Executor executor) {
    return then(super.thenApplyAsync(here().function(fn), executor));
  }

  @Override
  public Task<Void> thenAccept(Consumer<? super T> action) {
    return then(super.thenAccept(here().consumer(action)));
  }

  @Override
  public Task<Void> thenAcceptAsync(Consumer<? super T> action) {
    return thenAcceptAsync(action, defaultExecutor());
  }

  @Override
  public Task<Void> thenAcceptAsync(Consumer<? super T> action, Executor executor) {
    return then(super.thenAcceptAsync(here().consumer(action), executor));
  }

  @Override
  public Task<Void> thenRun(Runnable action) {
    return then(super.thenRun(here().runnable(action)));
  }

  @Override
  public Task<Void> thenRunAsync(Runnable action) {
    return thenRunAsync(action, defaultExecutor());
  }

  @Override
  public Task<Void> thenRunAsync(Runnable action, Executor executor) {
    return then(super.thenRunAsync(here().runnable(action), executor));
  }

  @Override
  public <U extends @Nullable Object> Task<U> handle(
      BiFunction<? super T, Throwable, ? extends U> fn) {
    return then(super.handle(here().biFunction(fn)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> handleAsync(
      BiFunction<? super T, Throwable, ? extends U> fn) {
    return handleAsync(fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<U> handleAsync(
      BiFunction<? super T, Throwable, ? extends U> fn, Executor executor) {
    return then(super.handleAsync(here().biFunction(fn), executor));
  }

  @Override
  public Task<T> whenComplete(BiConsumer<? super T, ? super Throwable> action) {
    return then(super.whenComplete(here().biConsumer(action)));
  }

  @Override
  public Task<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> action) {
    return whenCompleteAsync(action, defaultExecutor());
  }

  @Override
  public Task<T> whenCompleteAsync(
      BiConsumer<? super T, ? super Throwable> action, Executor executor) {
    return then(super.whenCompleteAsync(here().biConsumer(action), executor));
  }

  @Override
  public Task<T> exceptionally(Function<Throwable, ? extends T> fn) {
    return then(super.exceptionally(here().function(fn)));
  }

  @Override
  public Task<T> exceptionallyAsync(Function<Throwable, ? extends T> fn) {
    return exceptionallyAsync(fn, defaultExecutor());
  }

  @Override
  public Task<T> exceptionallyAsync(Function<Throwable, ? extends T> fn, Executor executor) {
    return then(super.exceptionallyAsync(here().function(fn), executor));
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenCompose(
      Function<? super T, ? extends CompletionStage<U>> fn) {
    return this.<T, U>compose(fn, bound -> super.thenCompose(bound));
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenComposeAsync(
      Function<? super T, ? extends CompletionStage<U>> fn) {
    return thenComposeAsync(fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenComposeAsync(
      Function<? super T, ? extends CompletionStage<U>> fn, Executor executor) {
    return this.<T, U>compose(fn, bound -> super.thenComposeAsync(bound, executor));
  }

  @Override
  public Task<T> exceptionallyCompose(Function<Throwable, ? extends CompletionStage<T>> fn) {
    return this.<Throwable, T>compose(fn, bound -> super.exceptionallyCompose(bound));
  }

  @Override
  public Task<T> exceptionallyComposeAsync(Function<Throwable, ? extends CompletionStage<T>> fn) {
    return exceptionallyComposeAsync(fn, defaultExecutor());
  }

  @Override
  public Task<T> exceptionallyComposeAsync(
      Function<Throwable, ? extends CompletionStage<T>> fn, Executor executor) {
    return this.<Throwable, T>compose(
        fn, bound -> super.exceptionallyComposeAsync(bound, executor));
  }

  @Override
  public <U extends @Nullable Object, V extends @Nullable Object> Task<V> thenCombine(
      CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> fn) {
    return with(other, super.thenCombine(other, here().biFunction(fn)));
  }

  @Override
  public <U extends @Nullable Object, V extends @Nullable Object> Task<V> thenCombineAsync(
      CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> fn) {
    return thenCombineAsync(other, fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object, V extends @Nullable Object> Task<V> thenCombineAsync(
      CompletionStage<? extends U> other,
      BiFunction<? super T, ? super U, ? extends V> fn,
      Executor executor) {
    return with(other, super.thenCombineAsync(other, here().biFunction(fn), executor));
  }

  @Override
  public <U extends @Nullable Object> Task<Void> thenAcceptBoth(
      CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
    return with(other, super.thenAcceptBoth(other, here().biConsumer(action)));
  }

  @Override
  public <U extends @Nullable Object> Task<Void> thenAcceptBothAsync(
      CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
    return thenAcceptBothAsync(other, action, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<Void> thenAcceptBothAsync(
      CompletionStage<? extends U> other,
      BiConsumer<? super T, ? super U> action,
      Executor executor) {
    return with(other, super.thenAcceptBothAsync(other, here().biConsumer(action), executor));
  }

  @Override
  public Task<Void> runAfterBoth(CompletionStage<?> other, Runnable action) {
    return with(other, super.runAfterBoth(other, here().runnable(action)));
  }

  @Override
  public Task<Void> runAfterBothAsync(CompletionStage<?> other, Runnable action) {
    return runAfterBothAsync(other, action, defaultExecutor());
  }

  @Override
  public Task<Void> runAfterBothAsync(
      CompletionStage<?> other, Runnable action, Executor executor) {
    return with(other, super.runAfterBothAsync(other, here().runnable(action), executor));
  }

  @Override
  public <U extends @Nullable Object> Task<U> applyToEither(
      CompletionStage<? extends T> other, Function<? super T, U> fn) {
    return with(other, super.applyToEither(other, here().function(fn)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> applyToEitherAsync(
      CompletionStage<? extends T> other, Function<? super T, U> fn) {
    return applyToEitherAsync(other, fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<U> applyToEitherAsync(
      CompletionStage<? extends T> other, Function<? super T, U> fn, Executor executor) {
    return with(other, super.applyToEitherAsync(other, here().function(fn), executor));
  }

  @Override
  public Task<Void> acceptEither(CompletionStage<? extends T> other, Consumer<? super T> action) {
    return with(other, super.acceptEither(other, here().consumer(action)));
  }

  @Override
  public Task<Void> acceptEitherAsync(
      CompletionStage<? extends T> other, Consumer<? super T> action) {
    return acceptEitherAsync(other, action, defaultExecutor());
  }

  @Override
  public Task<Void> acceptEitherAsync(
      CompletionStage<? extends T> other, Consumer<? super T> action, Executor executor) {
    return with(other, super.acceptEitherAsync(other, here().consumer(action), executor));
  }

  @Override
  public Task<Void> runAfterEither(CompletionStage<?> other, Runnable action) {
    return with(other, super.runAfterEither(other, here().runnable(action)));
  }

  @Override
  public Task<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action) {
    return runAfterEitherAsync(other, action, defaultExecutor());
  }

  @Override
  public Task<Void> runAfterEitherAsync(
      CompletionStage<?> other, Runnable action, Executor executor) {
    return with(other, super.runAfterEitherAsync(other, here().runnable(action), executor));
  }
}
