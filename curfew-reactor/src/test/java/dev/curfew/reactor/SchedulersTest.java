package dev.curfew.reactor;

import static dev.curfew.reactor.CurfewReactor.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static reactor.core.scheduler.Schedulers.boundedElastic;

import dev.curfew.Curfew;
import dev.curfew.DeadlineExceededException;
import dev.curfew.Registration;
import dev.curfew.jdbc.CurfewJdbc;
import dev.curfew.test.CurfewExtension;
import dev.curfew.test.DatabaseServer;
import dev.curfew.test.Gate;
import dev.curfew.test.ManualClock;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.postgresql.ds.PGSimpleDataSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

@ExtendWith(CurfewExtension.class)
class SchedulersTest {
  private static final Duration BUDGET = Duration.ofSeconds(1);
  private static final Curfew CALL = Curfew.of("call", BUDGET);

  @AutoClose private final Registration hook = CurfewReactor.followSchedulers();

  @Test
  void whatASchedulerRunsForASubscriptionIsInItsScope(ManualClock clock) {
    Mono<String> elastic = Mono.fromCallable(SchedulersTest::name).subscribeOn(boundedElastic());
    List<Mono<String>> sources =
        List.of(
            elastic,
            elastic.map(any -> name()),
            elastic.retry(1).timeout(Duration.ofMinutes(1)).doFinally(signal -> {}),
            Mono.defer(() -> Mono.just(name())).subscribeOn(boundedElastic()),
            Mono.just(1).publishOn(boundedElastic()).map(one -> name()),
            Mono.just(1).delayElement(Duration.ofMillis(1)).map(one -> name()),
            Mono.delay(Duration.ofMillis(1)).then(elastic),
            Mono.delay(Duration.ofMillis(1)).flatMap(tick -> elastic),
            Mono.zip(elastic, elastic).map(both -> both.getT2()),
            Mono.firstWithValue(elastic, Mono.never()),
            Mono.firstWithSignal(elastic, Mono.never()),
            Mono.just(1).delayUntil(one -> elastic).then(elastic),
            Mono.usingWhen(Mono.just(1), one -> elastic, one -> Mono.empty()),
            Mono.<String>empty().switchIfEmpty(elastic),
            Mono.just(1).flatMapMany(one -> elastic).last(),
            Flux.range(1, 3).flatMap(one -> elastic).last(),
            Flux.range(1, 3).concatMap(one -> elastic).last(),
            Flux.range(1, 3).flatMapSequential(one -> elastic).last(),
            Flux.range(1, 3).switchMap(one -> elastic).last(),
            Flux.merge(elastic, elastic).last(),
            Flux.zip(elastic, elastic).map(both -> both.getT2()).last(),
            Flux.range(1, 3)
                .parallel(2)
                .runOn(boundedElastic())
                .flatMap(one -> elastic)
                .sequential()
                .last(),
            Flux.range(1, 3).publishOn(boundedElastic()).map(one -> name()).last());

    assertThat(sources.stream().map(source -> within(CALL, source).block())).containsOnly("call");
    assertThat(sources.stream().map(Mono::block)).containsOnly("none");
  }

  @Test
  void aQueryOnBoundedElasticIsCancelledAtTheServer(ManualClock clock) {
    assumeTrue(DatabaseServer.hasPostgres());
    try (DatabaseServer postgres = DatabaseServer.startPostgres()) {
      PGSimpleDataSource plain = new PGSimpleDataSource();
      plain.setUrl(postgres.jdbcUrl());
      DataSource database = CurfewJdbc.wrap(plain);
      String sleepers = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'";

      Mono<Integer> query =
          Mono.fromCallable(() -> select(database, "select 1 from pg_sleep(600)"))
              .subscribeOn(Schedulers.boundedElastic());
      Mono<Integer> bounded = CurfewReactor.within(CALL, query);

      StepVerifier.create(bounded)
          .then(() -> await().until(() -> select(plain, sleepers) == 1))
          .then(() -> clock.advance(BUDGET))
          .verifyError(DeadlineExceededException.class);
      await().until(() -> select(plain, sleepers) == 0);
    }
  }

  @Test
  void laterDemandIsServedInTheScope(ManualClock clock) {
    Flux<String> names = Flux.<String>generate(sink -> sink.next(name()));

    StepVerifier.create(within(CALL, names.subscribeOn(boundedElastic())), 1)
        .expectNext("call")
        .thenRequest(1)
        .expectNext("call")
        .thenCancel()
        .verify();
  }

  @Test
  void aStopDoesNotReachWhatSubscribersShare(ManualClock clock) {
    Gate gate = Gate.cooperative();
    Mono<String> load = Mono.fromCallable(() -> gate.pass(name())).subscribeOn(boundedElastic());
    List<Mono<String>> shared =
        List.of(load.cache(), load.share(), load.flux().cache().last(), load.flux().share().last());
    var first = shared.stream().map(one -> within(CALL, one).toFuture()).toList();
    var second = shared.stream().map(Mono::toFuture).toList();
    gate.awaitArrivals(shared.size());

    clock.advance(BUDGET);
    await().until(() -> first.stream().allMatch(CompletableFuture::isCompletedExceptionally));
    gate.open();

    assertThat(second.stream().map(CompletableFuture::join)).containsOnly("none");
  }

  @Test
  void aTaskThatTheWorkSchedulesForItselfIsNotAdopted(ManualClock clock) {
    CompletableFuture<String> scope = new CompletableFuture<>();
    Mono<Object> source =
        Mono.fromRunnable(() -> Schedulers.parallel().schedule(() -> scope.complete(name())));

    within(CALL, source.subscribeOn(boundedElastic())).block();

    assertThat(scope.join()).isEqualTo("none");
  }

  @Test
  void theHookLastsUntilItsLastUserClosesIt(ManualClock clock) {
    Mono<String> elastic =
        Mono.defer(() -> Mono.fromCallable(SchedulersTest::name).subscribeOn(boundedElastic()));

    CurfewReactor.followSchedulers().close();
    assertThat(within(CALL, elastic).block()).isEqualTo("call");
    hook.close();
    assertThat(within(CALL, elastic).block()).isEqualTo("none");
  }

  private static int select(DataSource database, String sql) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      rows.next();
      return rows.getInt(1);
    }
  }

  private static String name() {
    return Curfew.current().name();
  }
}
