package dev.curfew.soak;

import dev.curfew.Curfew;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.SplittableRandom;

/**
 * What one request does and what goes wrong in it. It follows from the seed and the id alone, so
 * the caller and the service each work it out, and neither keeps it.
 *
 * @param budget the time that it gets: {@link #AMPLE} unless the fault calls for less
 * @param inner whether that is the budget of its parts, and not of the request
 * @param pause how long a fault that ends by itself lasts, or how soon the caller leaves
 * @param variant further random bits, for choices that only one step or shape has
 */
record Plan(
    int id,
    Handler handler,
    Shape shape,
    Step step,
    Fault fault,
    Duration budget,
    boolean inner,
    Duration pause,
    int variant) {

  /** Nothing may take this long, however busy the machine is. */
  static final Duration AMPLE = Duration.ofSeconds(90);

  /** Longer than the grace period, after which work is a straggler and a connection is aborted. */
  private static final Duration PAST_GRACE = Duration.ofMillis(700);

  /** What the controller's method returns. A guarded one blocks, behind a bulkhead. */
  enum Handler {
    BLOCKING,
    CALLABLE,
    TASK,
    DEFERRED,
    GUARDED,
    STREAM
  }

  /** How the steps are put together. */
  enum Shape {
    DIRECT,
    CALL,
    FORK,
    CHAIN,
    OWN_EXECUTOR,
    FALLBACK,
    ALL,
    ANY,
    RACE,
    QUORUM,
    SETTLE,
    BULKHEAD,
    RETRY,
    HEDGE
  }

  /** The work itself. */
  enum Step {
    COMPUTE,
    READ,
    WRITE,
    WRITE_PAST_NO_RETURN,
    JDK,
    JDK_ASYNC,
    OKHTTP,
    OKHTTP_ASYNC,
    APACHE,
    APACHE_ASYNC,
    REST_CLIENT;

    private static final List<Step> WRITES = List.of(WRITE, WRITE_PAST_NO_RETURN);
    private static final List<Step> SQL = List.of(READ, WRITE, WRITE_PAST_NO_RETURN);
    private static final List<Step> HTTP = List.copyOf(EnumSet.range(JDK, REST_CLIENT));

    boolean writes() {
      return WRITES.contains(this);
    }
  }

  /** What goes wrong. Links freeze besides, under whichever requests are using them. */
  enum Fault {
    NONE(857),
    /** Healthy work, with a deadline that can fall anywhere in it. */
    TIGHT_BUDGET(60),
    SLOW_QUERY(6),
    LOCK_WAIT(6),
    SLOW_COMMIT(8),
    REJECTED_COMMIT(3),
    STALLED_DEPENDENCY(12),
    RESET_DEPENDENCY(8),
    /** More parts that hang than the bulkhead can run and queue, so that one is refused. */
    FULL_BULKHEAD(3),
    /** Work that swallows its interrupt, and goes on. */
    IGNORED_STOP(15),
    /** The caller leaves work that would have ended by itself. */
    EARLY_DISCONNECT(12),
    /** The caller leaves work that nothing else would end. */
    DISCONNECT_FROM_HANG(10);

    private final int perThousand;

    Fault(int perThousand) {
      this.perThousand = perThousand;
    }

    private static Fault draw(SplittableRandom random) {
      int ticket = random.nextInt(1000);
      for (Fault fault : values()) {
        ticket -= fault.perThousand;
        if (ticket < 0) {
          return fault;
        }
      }
      throw new AssertionError("the shares add up to less than 1000");
    }

    boolean disconnects() {
      return this == EARLY_DISCONNECT || this == DISCONNECT_FROM_HANG;
    }

    /** Whether the work waits for ever, so that a stop which is lost leaves it to be found. */
    boolean hangs() {
      return switch (this) {
        case SLOW_QUERY, LOCK_WAIT, STALLED_DEPENDENCY, FULL_BULKHEAD, DISCONNECT_FROM_HANG -> true;
        default -> false;
      };
    }

    boolean fails() {
      return this == RESET_DEPENDENCY || this == REJECTED_COMMIT;
    }
  }

  static Plan of(int seed, int id) {
    SplittableRandom random = new SplittableRandom(((long) seed << 32) + id);
    Fault fault = Fault.draw(random);
    Step step = drawStep(random, fault);
    Handler handler = pick(random, Arrays.asList(Handler.values()));
    Shape shape = random.nextInt(3) == 0 ? Shape.DIRECT : pick(random, List.of(Shape.values()));
    boolean inner = shape != Shape.DIRECT && random.nextBoolean();
    if (step.writes()) {
      // A commit's tags are on the scope that sent it, so the budget must be that scope's too.
      inner = !fault.disconnects() && random.nextBoolean();
      shape = inner ? pick(random, List.of(Shape.CALL, Shape.FORK)) : Shape.DIRECT;
      handler = pick(random, Arrays.asList(Handler.values()).subList(0, inner ? 4 : 2));
    } else if (fault == Fault.FULL_BULKHEAD) {
      handler = Handler.TASK;
      shape = Shape.BULKHEAD;
    } else if (handler == Handler.STREAM && fault.fails()) {
      handler = Handler.CALLABLE;
    } else if (handler == Handler.STREAM) {
      shape = Shape.DIRECT;
      inner = false;
    }
    Duration budget = drawBudget(random, fault);
    Duration pause = random.nextInt(12) == 0 ? PAST_GRACE : between(random, 1, 60);
    if (fault.disconnects()) {
      pause = between(random, 0.05, 50);
    }
    return new Plan(id, handler, shape, step, fault, budget, inner, pause, random.nextInt(1 << 30));
  }

  boolean isTight() {
    return !budget.equals(AMPLE);
  }

  boolean usesBulkhead() {
    return handler == Handler.GUARDED || shape == Shape.BULKHEAD;
  }

  /** The pause, from now. Half count from the deadline, so that they outlast it on any machine. */
  Duration delay() {
    return choice(5, 2) == 0 ? pause : pause.plus(Curfew.current().remaining().orElseThrow());
  }

  /** One of this many choices. Each {@code nth} is drawn apart from the others. */
  int choice(int nth, int choices) {
    return (variant >> (5 * nth) & 31) % choices;
  }

  private static Step drawStep(SplittableRandom random, Fault fault) {
    return switch (fault) {
      case SLOW_QUERY, LOCK_WAIT -> pick(random, Step.SQL);
      case FULL_BULKHEAD -> Step.COMPUTE;
      case SLOW_COMMIT, REJECTED_COMMIT -> pick(random, Step.WRITES);
      case STALLED_DEPENDENCY, RESET_DEPENDENCY -> pick(random, Step.HTTP);
      default ->
          // Half of the healthy requests only compute, which keeps a million affordable.
          switch (random.nextInt(fault == Fault.NONE ? 12 : 7)) {
            case 0 -> pick(random, Step.WRITES);
            case 1 -> fault == Fault.NONE ? Step.READ : pick(random, Step.WRITES);
            case 2 -> Step.READ;
            case 3, 4, 5 -> pick(random, Step.HTTP);
            default -> Step.COMPUTE;
          };
    };
  }

  private static Duration drawBudget(SplittableRandom random, Fault fault) {
    return switch (fault) {
      case NONE, FULL_BULKHEAD, EARLY_DISCONNECT, DISCONNECT_FROM_HANG -> AMPLE;
      case TIGHT_BUDGET -> random.nextInt(20) == 0 ? Duration.ZERO : between(random, 0.05, 20);
      case RESET_DEPENDENCY, REJECTED_COMMIT ->
          random.nextBoolean() ? AMPLE : between(random, 0.5, 20);
      case SLOW_COMMIT, IGNORED_STOP -> between(random, 2, 400);
      default -> between(random, 1, 150);
    };
  }

  /** Even on a log scale, so that some fall inside the work on a machine of any speed. */
  static Duration between(SplittableRandom random, double leastMillis, double mostMillis) {
    double millis = leastMillis * Math.pow(mostMillis / leastMillis, random.nextDouble());
    return Duration.ofNanos((long) (millis * 1e6));
  }

  private static <T> T pick(SplittableRandom random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
