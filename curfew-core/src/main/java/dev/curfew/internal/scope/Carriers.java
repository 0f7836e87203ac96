package dev.curfew.internal.scope;

import dev.curfew.ContextCarrier;
import dev.curfew.ContextCarrier.Snapshot;
import dev.curfew.Registration;
import dev.curfew.internal.base.Log;
import dev.curfew.internal.base.Require;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a runtime's context carriers as one. A null snapshot means that there are none. */
public final class Carriers {
  public static final Registration NOTHING = () -> {};

  private Carriers() {}

  static Snapshot capture(List<ContextCarrier> carriers) {
    List<Snapshot> snapshots = new ArrayList<>(carriers.size());
    for (ContextCarrier carrier : carriers) {
      snapshots.add(guarded(carrier::capture, () -> NOTHING));
    }
    return () -> openAll(snapshots, Snapshot::restore);
  }

  public static Registration restore(@Nullable Snapshot context) {
    return context == null ? NOTHING : context.restore();
  }

  /** Opens something for each plug-in, and closes them in reverse. None can break the others. */
  public static <P> Registration openAll(List<P> plugins, Function<P, Registration> open) {
    Registration[] opened = new Registration[plugins.size()];
    for (int i = 0; i < opened.length; i++) {
      P plugin = plugins.get(i);
      opened[i] = guarded(() -> open.apply(plugin), NOTHING);
    }
    return () -> {
      for (int i = opened.length - 1; i >= 0; i--) {
        close(opened[i]);
      }
    };
  }

  public static void close(Registration opened) {
    try {
      opened.close();
    } catch (Throwable e) {
      report(e);
    }
  }

  public static <T> T guarded(Supplier<T> plugin, T otherwise) {
    try {
      return Require.present(plugin.get(), "its result");
    } catch (Throwable e) {
      report(e);
      return otherwise;
    }
  }

  public static void report(Throwable error) {
    Log.limited(Level.WARNING, () -> "A listener or context carrier failed", error);
  }
}
