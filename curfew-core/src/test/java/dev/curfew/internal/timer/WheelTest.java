package dev.curfew.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class WheelTest {
  /** The model is a plain list. Delays span every level, and the clock creeps as well as leaps. */
  @Property(seed = "1", tries = 300)
  void alarmsFireInOrderNeverEarlyAndAsSoonAsTheyAreDue(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Wheel wheel = new Wheel(Stripe.at(0), () -> {});
    List<Probe> armed = new ArrayList<>();
    List<Probe> fired = new ArrayList<>();
    int widest = random.nextInt(4, 55);
    long now = 0;
    for (int turn = 0; turn < 100; turn++) {
      for (int i = random.nextInt(turn == 0 ? 600 : 6); i > 0; i--) {
        Probe probe = new Probe(wheel, fired);
        long due = now + 1 + random.nextLong(1L << random.nextInt(widest));
        wheel.stripe().update(() -> probe.arm(due));
        armed.add(probe);
      }
      if (!armed.isEmpty() && random.nextBoolean()) {
        armed.remove(random.nextInt(armed.size())).unset();
      }
      now += random.nextLong(1L << random.nextInt(widest));
      long time = now;

      fired.clear();
      long nextVisit = wheel.fireDue(time);

      List<Long> due = armed.stream().map(p -> p.due).filter(t -> t <= time).sorted().toList();
      assertThat(fired.stream().map(p -> p.due).toList()).isEqualTo(due);
      armed.removeIf(probe -> probe.due <= time);
      assertThat(nextVisit).isGreaterThan(time);
      assertThat(armed.stream().filter(probe -> probe.due < nextVisit)).isEmpty();
    }
  }

  private static final class Probe extends Alarm {
    private final List<Probe> fired;

    Probe(Wheel wheel, List<Probe> fired) {
      super(wheel);
      this.fired = fired;
    }

    @Override
    protected void onDue(long now) {
      fired.add(this);
    }
  }
}
