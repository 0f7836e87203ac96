package dev.curfew.internal.adapter;

import dev.curfew.internal.scope.Scope;
import dev.curfew.internal.task.ScopeSource;
import dev.curfew.internal.task.TaskFuture;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lets {@code dev.curfew.spi} see behind the public classes of {@code dev.curfew}, which keep their
 * insides package-private. {@code CurfewScope} installs the one instance as it is initialised.
 *
 * @param <S> {@code CurfewScope}
 * @param <C> {@code Curfew}
 */
public abstract class Facades<S, C> {
  private static volatile @Nullable Facades<?, ?> installed;

  public static void install(Facades<?, ?> facades) {
    installed = facades;
  }

  @SuppressWarnings("unchecked")
  public static <S, C> Facades<S, C> get() {
    return (Facades<S, C>) Objects.requireNonNull(installed);
  }

  public abstract @Nullable Scope scopeBehind(S facade);

  public abstract S facadeOf(@Nullable Scope scope);

  public abstract ScopeSource sourceBehind(C curfew);

  public abstract C refusing(C curfew);

  public abstract <T extends @Nullable Object> TaskFuture<T> newTask(Scope scope);
}
