package dev.curfew.spring.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Four workers behind a first-in, first-out queue, simulated. The dear route can answer 40 a
 * second.
 */
class BacklogTest {
  private static final long MILLI = 1_000_000;
  private static final long SECOND = 1000 * MILLI;

  private final Backlog backlog = new Backlog(0);
  private final Random random = new Random(1);
  private final List<Request> requests = new ArrayList<>();
  private final Route dear = new Route(500, 100);
  private final Route cheap = new Route(150, 1);

  private record Request(Route route, long at) {}

  private final class Route {
    final Backlog.Route state = backlog.newRoute();
    final List<Long> answers = new ArrayList<>();
    final List<Long> refusals = new ArrayList<>();
    final long budget;
    final long work;

    Route(long budgetMillis, long workMillis) {
      budget = budgetMillis * MILLI;
      work = workMillis * MILLI;
    }

    /** Returns how many it sent. */
    int offer(double rate, int fromSecond, int toSecond) {
      int before = requests.size();
      for (double t = fromSecond; t < toSecond; t -= Math.log(random.nextDouble()) / rate) {
        requests.add(new Request(this, (long) (t * SECOND)));
      }
      return requests.size() - before;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {60, 120, 400})
  void overloadedWorkersStayUsefullyBusy(int rate) {
    dear.offer(rate, 0, 12);
    serve();
    assertThat(since(2, dear.answers)).isGreaterThan(380);
  }

  @Test
  void aCheapRouteIsNeitherRefusedNorStarvedBesideADearOne() {
    dear.offer(120, 0, 13);
    cheap.offer(40, 0, 3);
    int sent = cheap.offer(40, 3, 13);
    serve();
    assertThat(cheap.refusals).isEmpty();
    assertThat(since(3, cheap.answers)).isGreaterThan((long) (0.97 * sent));
    assertThat(since(3, dear.answers)).isGreaterThan(370);
  }

  @Test
  void aModestRouteIsNotRefusedThoughItsRequestsAreJustAsDear() {
    Route modest = new Route(500, 100);
    dear.offer(120, 0, 10);
    modest.offer(5, 0, 10);
    serve();
    assertThat(modest.refusals).isEmpty();
    assertThat(dear.refusals).isNotEmpty();
  }

  @Test
  void burstsAreServedWhole() {
    cheap.offer(40, 0, 10);
    for (int second = 1; second < 10; second++) {
      requests.addAll(Collections.nCopies(16, new Request(dear, second * SECOND)));
    }
    serve();
    assertThat(dear.answers).hasSize(9 * 16);
  }

  @Test
  void refusalsEndWithTheOverload() {
    dear.offer(120, 0, 5);
    dear.offer(30, 5, 15);
    serve();
    assertThat(since(0, dear.refusals)).isPositive();
    assertThat(since(7, dear.refusals)).isZero();
  }

  private void serve() {
    PriorityQueue<Long> workersFreeAt = new PriorityQueue<>(List.of(0L, 0L, 0L, 0L));
    requests.sort(Comparator.comparingLong(Request::at));
    for (Request request : requests) {
      Route route = request.route();
      long now = Math.max(request.at(), workersFreeAt.remove());
      long left = Math.max(0, request.at() + route.budget - now);
      long worked = 0;
      if (route.state.refuses(now, now - request.at(), route.budget)) {
        route.refusals.add(now);
      } else {
        worked = Math.min(route.work, left);
        route.state.worked(worked);
      }
      if (worked == route.work) {
        route.answers.add(now + worked);
      }
      workersFreeAt.add(now + worked);
    }
  }

  private static long since(int second, List<Long> times) {
    return times.stream().filter(time -> time >= second * SECOND).count();
  }
}
