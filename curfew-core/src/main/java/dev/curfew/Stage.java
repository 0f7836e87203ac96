package dev.curfew;

import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.task.StageFunction;
import dev.curfew.internal.task.TaskFuture;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The half of {@link Task} that derives new stages. Each method is the JDK's, with its function
 * wrapped.
 */
@SuppressWarnings("NullAway") // the overrides keep the JDK's signatures, which have no annotations
abstract sealed class Stage<T extends @Nullable Object> extends TaskFuture<T> permits Task {
  Stage(Scope scope, Role role) {
    super(scope, role);
  }

  private <U> Task<U> stage(
      Shape shape,
      @Nullable CompletionStage<?> other,
      Function<StageFunction, CompletableFuture<U>> attach) {
    return (Task<U>) derive(shape, other, attach);
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenApply(Function<? super T, ? extends U> fn) {
    return stage(Shape.PLAIN, null, work -> super.thenApply(work.function(fn)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenApplyAsync(Function<? super T, ? extends U> fn) {
    return thenApplyAsync(fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenApplyAsync(
      Function<? super T, ? extends U> fn, Executor executor) {
    return stage(
        Shape.PLAIN, null, work -> super.thenApplyAsync(work.function(fn), work.on(executor)));
  }

  @Override
  public Task<Void> thenAccept(Consumer<? super T> action) {
    return stage(Shape.PLAIN, null, work -> super.thenAccept(work.consumer(action)));
  }

  @Override
  public Task<Void> thenAcceptAsync(Consumer<? super T> action) {
    return thenAcceptAsync(action, defaultExecutor());
  }

  @Override
  public Task<Void> thenAcceptAsync(Consumer<? super T> action, Executor executor) {
    return stage(
        Shape.PLAIN, null, work -> super.thenAcceptAsync(work.consumer(action), work.on(executor)));
  }

  @Override
  public Task<Void> thenRun(Runnable action) {
    return stage(Shape.PLAIN, null, work -> super.thenRun(work.runnable(action)));
  }

  @Override
  public Task<Void> thenRunAsync(Runnable action) {
    return thenRunAsync(action, defaultExecutor());
  }

  @Override
  public Task<Void> thenRunAsync(Runnable action, Executor executor) {
    return stage(
        Shape.PLAIN, null, work -> super.thenRunAsync(work.runnable(action), work.on(executor)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> handle(
      BiFunction<? super T, Throwable, ? extends U> fn) {
    return stage(Shape.HANDLER, null, work -> super.handle(work.handling(fn)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> handleAsync(
      BiFunction<? super T, Throwable, ? extends U> fn) {
    return handleAsync(fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<U> handleAsync(
      BiFunction<? super T, Throwable, ? extends U> fn, Executor executor) {
    return stage(
        Shape.HANDLER, null, work -> super.handleAsync(work.handling(fn), work.on(executor)));
  }

  @Override
  public Task<T> whenComplete(BiConsumer<? super T, ? super Throwable> action) {
    return stage(Shape.HANDLER, null, work -> super.whenComplete(work.finishing(action)));
  }

  @Override
  public Task<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> action) {
    return whenCompleteAsync(action, defaultExecutor());
  }

  @Override
  public Task<T> whenCompleteAsync(
      BiConsumer<? super T, ? super Throwable> action, Executor executor) {
    return stage(
        Shape.HANDLER,
        null,
        work -> super.whenCompleteAsync(work.finishing(action), work.on(executor)));
  }

  @Override
  public Task<T> exceptionally(Function<Throwable, ? extends T> fn) {
    return stage(Shape.HANDLER, null, work -> super.exceptionally(work.catching(fn)));
  }

  @Override
  public Task<T> exceptionallyAsync(Function<Throwable, ? extends T> fn) {
    return exceptionallyAsync(fn, defaultExecutor());
  }

  @Override
  public Task<T> exceptionallyAsync(Function<Throwable, ? extends T> fn, Executor executor) {
    return stage(
        Shape.HANDLER,
        null,
        work -> super.exceptionallyAsync(work.catching(fn), work.on(executor)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenCompose(
      Function<? super T, ? extends CompletionStage<U>> fn) {
    return stage(
        Shape.MIXED,
        null,
        work -> super.thenCompose(work.composing(work.<T, CompletionStage<U>>function(fn))));
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenComposeAsync(
      Function<? super T, ? extends CompletionStage<U>> fn) {
    return thenComposeAsync(fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<U> thenComposeAsync(
      Function<? super T, ? extends CompletionStage<U>> fn, Executor executor) {
    return stage(
        Shape.MIXED,
        null,
        work ->
            super.thenComposeAsync(
                work.composing(work.<T, CompletionStage<U>>function(fn)), work.on(executor)));
  }

  @Override
  public Task<T> exceptionallyCompose(Function<Throwable, ? extends CompletionStage<T>> fn) {
    return stage(
        Shape.MIXED_HANDLER,
        null,
        work -> super.exceptionallyCompose(work.composing(work.<CompletionStage<T>>catching(fn))));
  }

  @Override
  public Task<T> exceptionallyComposeAsync(Function<Throwable, ? extends CompletionStage<T>> fn) {
    return exceptionallyComposeAsync(fn, defaultExecutor());
  }

  @Override
  public Task<T> exceptionallyComposeAsync(
      Function<Throwable, ? extends CompletionStage<T>> fn, Executor executor) {
    return stage(
        Shape.MIXED_HANDLER,
        null,
        work ->
            super.exceptionallyComposeAsync(
                work.composing(work.<CompletionStage<T>>catching(fn)), work.on(executor)));
  }

  @Override
  public <U extends @Nullable Object, V extends @Nullable Object> Task<V> thenCombine(
      CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> fn) {
    return stage(Shape.MIXED, other, work -> super.thenCombine(other, work.biFunction(fn)));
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
    return stage(
        Shape.MIXED,
        other,
        work -> super.thenCombineAsync(other, work.biFunction(fn), work.on(executor)));
  }

  @Override
  public <U extends @Nullable Object> Task<Void> thenAcceptBoth(
      CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
    return stage(Shape.MIXED, other, work -> super.thenAcceptBoth(other, work.biConsumer(action)));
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
    return stage(
        Shape.MIXED,
        other,
        work -> super.thenAcceptBothAsync(other, work.biConsumer(action), work.on(executor)));
  }

  @Override
  public Task<Void> runAfterBoth(CompletionStage<?> other, Runnable action) {
    return stage(Shape.MIXED, other, work -> super.runAfterBoth(other, work.runnable(action)));
  }

  @Override
  public Task<Void> runAfterBothAsync(CompletionStage<?> other, Runnable action) {
    return runAfterBothAsync(other, action, defaultExecutor());
  }

  @Override
  public Task<Void> runAfterBothAsync(
      CompletionStage<?> other, Runnable action, Executor executor) {
    return stage(
        Shape.MIXED,
        other,
        work -> super.runAfterBothAsync(other, work.runnable(action), work.on(executor)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> applyToEither(
      CompletionStage<? extends T> other, Function<? super T, U> fn) {
    return stage(Shape.MIXED, other, work -> super.applyToEither(other, work.function(fn)));
  }

  @Override
  public <U extends @Nullable Object> Task<U> applyToEitherAsync(
      CompletionStage<? extends T> other, Function<? super T, U> fn) {
    return applyToEitherAsync(other, fn, defaultExecutor());
  }

  @Override
  public <U extends @Nullable Object> Task<U> applyToEitherAsync(
      CompletionStage<? extends T> other, Function<? super T, U> fn, Executor executor) {
    return stage(
        Shape.MIXED,
        other,
        work -> super.applyToEitherAsync(other, work.function(fn), work.on(executor)));
  }

  @Override
  public Task<Void> acceptEither(CompletionStage<? extends T> other, Consumer<? super T> action) {
    return stage(Shape.MIXED, other, work -> super.acceptEither(other, work.consumer(action)));
  }

  @Override
  public Task<Void> acceptEitherAsync(
      CompletionStage<? extends T> other, Consumer<? super T> action) {
    return acceptEitherAsync(other, action, defaultExecutor());
  }

  @Override
  public Task<Void> acceptEitherAsync(
      CompletionStage<? extends T> other, Consumer<? super T> action, Executor executor) {
    return stage(
        Shape.MIXED,
        other,
        work -> super.acceptEitherAsync(other, work.consumer(action), work.on(executor)));
  }

  @Override
  public Task<Void> runAfterEither(CompletionStage<?> other, Runnable action) {
    return stage(Shape.MIXED, other, work -> super.runAfterEither(other, work.runnable(action)));
  }

  @Override
  public Task<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action) {
    return runAfterEitherAsync(other, action, defaultExecutor());
  }

  @Override
  public Task<Void> runAfterEitherAsync(
      CompletionStage<?> other, Runnable action, Executor executor) {
    return stage(
        Shape.MIXED,
        other,
        work -> super.runAfterEitherAsync(other, work.runnable(action), work.on(executor)));
  }
}
