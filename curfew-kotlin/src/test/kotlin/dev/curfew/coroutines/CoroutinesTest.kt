package dev.curfew.coroutines

import dev.curfew.Bulkhead
import dev.curfew.Curfew
import dev.curfew.CurfewScope
import dev.curfew.DeadlineExceededException
import dev.curfew.Verdict
import dev.curfew.jdbc.CurfewJdbc
import dev.curfew.test.CurfewAssertions.assertThatEnd
import dev.curfew.test.CurfewExtension
import dev.curfew.test.DatabaseServer
import dev.curfew.test.Gate
import dev.curfew.test.ManualClock
import java.io.IOException
import java.time.Duration
import java.util.concurrent.RejectedExecutionException
import javax.sql.DataSource
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.Assumptions.assumeTrue
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.extension.ExtendWith
import org.postgresql.ds.PGSimpleDataSource

@ExtendWith(CurfewExtension::class)
class CoroutinesTest {
  private val budget = Duration.ofSeconds(1)
  private val call = Curfew.of("call", budget)
  private val outer = Curfew.of("outer", Duration.ofMinutes(1))

  @Test
  fun `the scope follows the block and ends with it`(clock: ManualClock): Unit = runBlocking {
    val names =
      withCurfew(outer) {
        val first = name()
        delay(1)
        val inner = withCurfew(call) { withContext(Dispatchers.IO) { name() } }
        listOf(first, name(), inner, name(), async(Dispatchers.Default) { name() }.await())
      }

    assertThat(names).containsExactly("outer", "outer", "call", "outer", "outer")
    assertThat(name()).isEqualTo("none")
  }

  @Test
  fun `a stop cancels the job`(clock: ManualClock): Unit = runBlocking {
    lateinit var scope: CurfewScope
    val answer =
      async(start = UNDISPATCHED) {
        errorOf {
          withCurfew(call) {
            scope = Curfew.current()
            awaitCancellation()
          }
        }
      }

    clock.advance(budget)

    assertThat(answer.await()).isInstanceOf(DeadlineExceededException::class.java)
    assertThatEnd(scope).hasOutcome(Verdict.TIMED_OUT).isClean()
  }

  @Test
  fun `a deadline and a cancelled job both stop a query at the server`(clock: ManualClock) {
    assumeTrue(DatabaseServer.hasPostgres())
    DatabaseServer.startPostgres().use { postgres ->
      val plain = PGSimpleDataSource().apply { setUrl(postgres.jdbcUrl()) }
      val database = CurfewJdbc.wrap(plain)
      val sleepers = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'"
      suspend fun query() =
        withCurfew(call) {
          withContext(Dispatchers.IO) { select(database, "select 1 from pg_sleep(600)") }
        }

      runBlocking(Dispatchers.Default) {
        val cancelled = launch { query() }
        await().until { select(plain, sleepers) == 1 }
        cancelled.cancelAndJoin()
        await().until { select(plain, sleepers) == 0 }

        val late = async { errorOf { query() } }
        await().until { select(plain, sleepers) == 1 }
        clock.advance(budget)
        assertThat(late.await()).isInstanceOf(DeadlineExceededException::class.java)
        await().until { select(plain, sleepers) == 0 }
      }
    }
  }

  @Test
  fun `NonCancellable is spared, and what follows it is not`(clock: ManualClock): Unit =
    runBlocking {
      val refused = mutableListOf<Boolean>()
      fun note() = refused.add(runCatching { Curfew.current().checkpoint() }.isFailure)

      errorOf {
        withCurfew(call) {
          Curfew.current().cancel("enough")
          withContext(NonCancellable) {
            note()
            delay(1)
            note()
            withContext(Dispatchers.IO) { note() }
            withCurfew(outer) { note() }
          }
          note()
        }
      }

      assertThat(refused).containsExactly(false, false, false, false, true)
    }

  @Test
  fun `a failure stops a blocked sibling, and is the outcome`(clock: ManualClock): Unit =
    runBlocking {
      val gate = Gate.cooperative()
      lateinit var scope: CurfewScope

      val error = errorOf {
        withCurfew(call) {
          scope = Curfew.current()
          launch(Dispatchers.IO) { gate.pass() }
          gate.awaitArrivals(1)
          throw IOException("broken")
        }
      }

      assertThat(error).isInstanceOf(IOException::class.java).hasMessage("broken")
      assertThat(gate.interrupts()).isEqualTo(1)
      assertThatEnd(scope).hasOutcome(Verdict.FAILED)
    }

  @Test
  fun `withTimeout keeps its own error, inside and outside`(clock: ManualClock): Unit =
    runBlocking {
      val inside = errorOf { withCurfew(call) { withTimeout(1) { awaitCancellation() } } }
      val outside = errorOf { withTimeout(1) { withCurfew(call) { awaitCancellation() } } }

      assertThat(listOf(inside, outside)).allMatch { it is TimeoutCancellationException }
    }

  @Test
  fun `an unconfined caller goes on outside the stopped scope`(clock: ManualClock): Unit =
    runBlocking {
      val gate = Gate.cooperative()
      val after =
        async(Dispatchers.Unconfined) {
          errorOf { withCurfew(call) { withContext(Dispatchers.IO) { gate.pass() } } }
          name()
        }
      gate.awaitArrivals(1)

      clock.advance(budget)

      assertThat(after.await()).isEqualTo("none")
    }

  @Test
  fun `a full bulkhead suspends or refuses`(clock: ManualClock): Unit = runBlocking {
    val limited = call.withBulkhead(Bulkhead.of("one", 1, 1))
    val release = CompletableDeferred<Unit>()
    launch(start = UNDISPATCHED) { withCurfew(limited) { release.await() } }
    launch(start = UNDISPATCHED) { withCurfew(limited) { error("it left the queue") } }
      .cancelAndJoin()
    val queued = async(start = UNDISPATCHED) { withCurfew(limited) { name() } }

    assertThat(errorOf { withCurfew(limited) {} })
      .isInstanceOf(RejectedExecutionException::class.java)
    release.complete(Unit)
    assertThat(queued.await()).isEqualTo("call")
  }

  @Test
  fun `awaiting a task frees the thread, and cancelling stops the task`(clock: ManualClock): Unit =
    runBlocking {
      val gate = Gate.cooperative()
      val unwanted = call.fork { gate.pass(1) }
      val late = call.fork { gate.pass(2) }
      val quick = outer.fork { gate.pass(3) }
      gate.awaitArrivals(3)

      launch(start = UNDISPATCHED) { unwanted.awaitSuspending() }.cancelAndJoin()
      assertThatEnd(unwanted).hasOutcome(Verdict.CANCELLED)
      clock.advance(budget)
      assertThat(errorOf { late.awaitSuspending() })
        .isInstanceOf(DeadlineExceededException::class.java)
      launch { gate.open() } // on this thread
      assertThat(quick.awaitSuspending()).isEqualTo(3)
    }

  private fun name() = Curfew.current().name()

  private inline fun errorOf(block: () -> Any?) = runCatching(block).exceptionOrNull()

  private fun select(database: DataSource, sql: String): Int =
    database.connection.use { connection ->
      val rows = connection.createStatement().executeQuery(sql)
      rows.next()
      rows.getInt(1)
    }
}
