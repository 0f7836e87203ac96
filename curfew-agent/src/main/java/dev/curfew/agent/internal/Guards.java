package dev.curfew.agent.internal;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A guard for each copy of Curfew in this JVM. None keeps an undeployed application loaded. */
public final class Guards {
  /** The value hangs on the application's class, so it lives exactly as long as that does. */
  private static final ClassValue<Guard> BY_CURFEW =
      new ClassValue<>() {
        @Override
        protected Guard computeValue(Class<?> adapterScope) {
          return (Guard) CopyingLoader.newCopy("ScopeGuard", adapterScope.getClassLoader());
        }
      };

  /** Replaced, never changed, under the class's lock. */
  private static volatile Copy[] copies = {};

  private Guards() {}

  /** Notes a loader that may have Curfew. It asks nothing of the loader, which may be busy. */
  public static synchronized void addLoader(@Nullable ClassLoader loader) {
    // Whatever the boot loader has, the platform loader finds.
    ClassLoader added = loader == null ? ClassLoader.getPlatformClassLoader() : loader;
    List<Copy> kept = new ArrayList<>();
    for (Copy copy : copies) {
      if (copy.loader.refersTo(added)) {
        return;
      } else if (!copy.loader.refersTo(null)) {
        kept.add(copy);
      }
    }
    kept.add(new Copy(added));
    copies = kept.toArray(new Copy[0]);
  }

  /** The guard for a socket call that this thread is about to make, or null if it needs none. */
  public static @Nullable Guard forThisThread() {
    for (Copy copy : copies) {
      Guard guard = copy.guard();
      if (guard != null && guard.applies()) {
        return guard;
      }
    }
    return null;
  }

  private static final class Copy {
    /** Loading a class may itself read from a socket. */
    private static final ThreadLocal<@Nullable Boolean> LINKING = new ThreadLocal<>();

    final WeakReference<ClassLoader> loader;

    /** Null until it is first needed. Threads may race to set it, and all get the same guard. */
    private volatile @Nullable WeakReference<@Nullable Guard> guard;

    Copy(ClassLoader loader) {
      this.loader = new WeakReference<>(loader);
    }

    @Nullable Guard guard() {
      WeakReference<@Nullable Guard> known = guard;
      if (known != null) {
        return known.get();
      } else if (LINKING.get() != null) {
        return null;
      }
      LINKING.set(true);
      try {
        Guard linked = link();
        guard = new WeakReference<>(linked);
        return linked;
      } finally {
        LINKING.remove();
      }
    }

    private @Nullable Guard link() {
      try {
        Class<?> adapterScope = Class.forName("dev.curfew.spi.AdapterScope", true, loader.get());
        Guard linked = BY_CURFEW.get(adapterScope);
        boolean unused = linked.applies(); // so that a mismatch shows here, and fails no socket
        return linked;
      } catch (ClassNotFoundException e) {
        return null; // the factory's own loader, under an agent whose Curfew is further down
      } catch (RuntimeException | LinkageError e) {
        Warning.print("sockets are not stopped for the Curfew in " + loader.get(), e);
        return null;
      }
    }
  }
}
