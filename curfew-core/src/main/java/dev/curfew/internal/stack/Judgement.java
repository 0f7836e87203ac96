package dev.curfew.internal.stack;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * All that a {@link ScopeStack} says of a stack. In an outage thousands of threads stop in the same
 * place, so the latest judgements are remembered.
 *
 * @param fingerprint tells one wait from another
 */
public record Judgement(ScopeStack.Place place, ScopeStack.Remedy remedy, int fingerprint) {
  /** When it is full, everything is forgotten. */
  private static final int MOST = 256;

  private static final Map<Key, Judgement> KNOWN = new ConcurrentHashMap<>();

  /** It keeps no class loader: a stack trace element has only names. */
  private record Key(
      List<StackTraceElement> frames,
      boolean atTop,
      boolean entered,
      Activity activity,
      int loaders,
      SparedLibraries libraries) {}

  /**
   * Judges the frames of a trace from one index up to, but without, another.
   *
   * @param entered whether the scope was entered with {@code enter()}
   */
  public static Judgement of(
      List<StackTraceElement> trace,
      int from,
      int to,
      boolean entered,
      Activity activity,
      ClassFiles classes,
      SparedLibraries libraries) {
    List<StackTraceElement> frames = trace.subList(Math.max(0, from - 1), to);
    Key key = new Key(frames, from == 0, entered, activity, classes.identity(), libraries);
    Judgement known = KNOWN.get(key);
    if (known == null) {
      ScopeStack whole = new ScopeStack(trace, from, to, activity, classes);
      ScopeStack stack = entered ? whole.sinceEnter() : whole;
      known = new Judgement(stack.place(libraries), stack.remedy(), stack.fingerprint());
      if (classes.readFailed()) {
        return known;
      } else if (KNOWN.size() >= MOST) {
        KNOWN.clear();
      }
      KNOWN.put(key, known);
    }
    return known;
  }
}
