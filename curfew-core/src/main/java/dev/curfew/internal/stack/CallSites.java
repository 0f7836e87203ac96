package dev.curfew.internal.stack;

import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Remembers what has been read of each line, so that a class is read once and not at each stop. */
final class CallSites {
  /** When it is full, everything is forgotten, and what is still in use is read again. */
  private static final int MOST = 20_000;

  private static final Map<Key, CallSite> KNOWN = new ConcurrentHashMap<>();

  /** Only text and numbers, so that no class loader is kept. */
  private record Key(int loaders, String type, String method, int line, @Nullable String callee) {}

  private CallSites() {}

  static CallSite at(
      StackTraceElement frame, @Nullable StackTraceElement callee, ClassFiles classes) {
    if (frame.getLineNumber() < 0) {
      return CallSite.ORDINARY;
    }
    Key key =
        new Key(
            classes.identity(),
            frame.getClassName(),
            frame.getMethodName(),
            frame.getLineNumber(),
            callee == null ? null : callee.getMethodName());
    CallSite site = KNOWN.get(key);
    if (site == null) {
      try {
        site = CallSiteReader.read(frame, callee, classes); // under no lock: a loader can block
      } catch (UncheckedIOException | VirtualMachineError mayPass) {
        classes.onFailedRead();
        return CallSite.ORDINARY;
      } catch (RuntimeException | LinkageError | AssertionError unreadable) {
        site = CallSite.ORDINARY;
      }
      if (KNOWN.size() >= MOST) {
        KNOWN.clear();
      }
      KNOWN.put(key, site);
    }
    return site;
  }
}
