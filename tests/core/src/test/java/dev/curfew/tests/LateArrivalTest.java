package dev.curfew.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.CurfewScope;
import dev.curfew.Registration;
import dev.curfew.Report;
import dev.curfew.test.ManualClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Work that arrives under a scope which stopped a while ago. */
class LateArrivalTest extends CoreFixture {
  @Test
  void aChildIsNotStoppedBeforeItOpens(ManualClock clock) {
    CurfewScope page = PAGE.forkRun(stuck::block).scope();
    stuck.awaitArrivals(1);
    page.cancel("gone");
    clock.advance(ms(50));
    Report child;
    try (Registration ignored = page.enter()) {
      child = PART.fork(() -> "never").scope().report();
    }
    assertThat(child.stoppedAfter()).contains(Duration.ZERO);
    assertThat(child.overrun()).isZero();
  }

  @Test
  void workUnderAnEndedChildHasAWholeGracePeriod(ManualClock clock) {
    CurfewScope page = PAGE.forkRun(stuck::block).scope();
    stuck.awaitArrivals(1);
    CurfewScope child;
    try (Registration ignored = page.enter()) {
      child = INLINE.fork(() -> "done").scope();
    }
    page.cancel("gone");
    clock.advance(ms(400));
    try (Registration ignored = child.hold()) {
      clock.advance(ms(499));
      assertThat(child.report().straggled()).isFalse();
      clock.advance(ms(1));
      assertThat(child.report().straggled()).isTrue();
    }
  }
}
