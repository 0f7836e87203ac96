package dev.curfew.spring.budgets;

import static java.util.Objects.requireNonNull;

import dev.curfew.Curfew;
import dev.curfew.Task;
import dev.curfew.spring.reactive.Publishers;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.MethodClassKey;

/** Runs a bean's method under the curfew of its {@link Budget}. */
final class BudgetInterceptor implements MethodInterceptor {
  private final Supplier<Budgets> budgets;
  private final Map<MethodClassKey, Optional<Curfew>> curfews = new ConcurrentHashMap<>();

  BudgetInterceptor(Supplier<Budgets> budgets) {
    this.budgets = budgets;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Method method = call.getMethod();
    Class<?> type = AopUtils.getTargetClass(requireNonNull(call.getThis()));
    Curfew curfew =
        curfews
            .computeIfAbsent(new MethodClassKey(method, type), key -> curfewOf(method, type))
            .orElse(null);
    if (curfew == null) {
      return call.proceed();
    }
    Class<?> result = method.getReturnType();
    if (result == CompletableFuture.class
        || result == CompletionStage.class
        || result == Task.class) {
      return curfew.callAsync(
          () -> cancellable((CompletionStage<?>) requireNonNull(proceed(call))));
    }
    if (result == Future.class) {
      return new BudgetedFuture(curfew, () -> (Future<?>) proceed(call));
    }
    Object value = curfew.<@Nullable Object, Exception>call(() -> proceed(call));
    return Publishers.within(curfew, result, value);
  }

  /** A stop cancels what this returns, so it must not be a future that other callers may share. */
  static CompletionStage<?> cancellable(CompletionStage<?> result) {
    return OwnTasks.isOwnedBy(Curfew.current(), result) ? result : OwnTasks.follower(result);
  }

  private Optional<Curfew> curfewOf(Method method, Class<?> type) {
    return Optional.ofNullable(budgets.get().of(method, type))
        .filter(declared -> !declared.exempt())
        .map(declared -> declared.curfew().apply(Budgets.nameOf(method, type)));
  }

  private static @Nullable Object proceed(MethodInvocation call) throws Exception {
    try {
      return call.proceed();
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new UndeclaredThrowableException(e);
    }
  }
}
