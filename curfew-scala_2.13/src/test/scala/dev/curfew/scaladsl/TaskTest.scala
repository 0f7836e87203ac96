package dev.curfew.scaladsl

import dev.curfew.test.{Gate, ManualClock}
import dev.curfew.{Bulkhead, CancelledException, ContextCarrier, CurfewRuntime}
import java.io.IOException
import java.lang.ref.WeakReference
import java.util.concurrent.{RejectedExecutionException, TimeoutException}
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.Test
import scala.concurrent.duration._
import scala.concurrent.{ExecutionContext, Future, Promise}
import scala.util.{Failure, Success, Using}

class TaskTest extends Fixtures {
  private implicit val ec: ExecutionContext = pool
  private val page = Curfew("page", 800.millis)
  private val part = Curfew.inherit("part")
  private val gate = Gate.cooperative()
  private val broken = new IOException("reset")

  private def hanging = part.fork(gate.pass(0))

  @Test def theDeadlineFollowsMapAndFlatMap(clock: ManualClock): Unit = {
    val first = Promise[Int]()
    val seen = Promise[Option[FiniteDuration]]()
    val task = page.callAsync {
      for {
        _ <- part.callAsync(first.future).map(_ => seen.success(Curfew.remaining)).filter(_ => true)
        n <- Curfew("slow", 1.hour).fork(gate.pass(1))
      } yield n
    }
    clock.advance(ms(500))
    first.success(1)
    assertEquals(Some(300.millis), valueOf(seen.future))
    gate.awaitArrivals(1)
    clock.advance(ms(300))
    assertTrue(timeoutOf(task).getMessage.startsWith("\"page\" ran out"))
    assertTrue(valueOf(task.ended).confirmed())
    assertEquals(0, gate.waiting())
  }

  @Test def aPropagatingContextCarriesTheDeadlineOfWhoeverAttached(clock: ManualClock): Unit = {
    val propagating = Curfew.propagating(pool)
    val cache = Promise[Int]()
    val inside = page.callAsync(cache.future.map(_ => Curfew.remaining)(propagating))
    val outside = cache.future.map(_ => Curfew.remaining)(propagating)
    clock.advance(ms(100))
    Curfew("another request", 1.hour).call(cache.success(1))
    assertEquals(Some(700.millis), valueOf(inside))
    assertEquals(None, valueOf(outside))
  }

  @Test def aCallbackHasTheUserWhoAttachedItNotTheOneWhoCompletedIt(): Unit = {
    val user = new ThreadLocal[String]
    val carrier = ContextCarrier.of(user)
    Using.resource(CurfewRuntime.builder().contextCarrier(carrier).build()) { runtime =>
      val request = part.configure(_.withRuntime(runtime))
      val cache = Promise[Int]()
      user.set("ann")
      val viaPlain = request.callAsync(cache.future.map(_ => user.get)(Curfew.propagating(pool)))
      val viaTask = request.callAsync(cache.future).map(_ => user.get)
      user.set("bob")
      cache.success(1)
      assertEquals(("ann", "ann"), (valueOf(viaPlain), valueOf(viaTask)))
    }
  }

  @Test def aPropagatingContextStopsAPlainFuture(clock: ManualClock): Unit = {
    val task = page.callAsync(Future(gate.pass())(Curfew.propagating(pool)))
    gate.awaitArrivals(1)
    clock.advance(ms(800))
    timeoutOf(task)
    valueOf(task.ended)
    assertEquals((1, 0), (gate.interrupts(), gate.waiting()))
  }

  @Test def cancellingTheLastStageStopsTheWorkAndStillCleansUp(): Unit = {
    val cleanedUp = Promise[Unit]()
    val task = part.fork(1).flatMap(_ => hanging).andThen { case _ => cleanedUp.success(()) }
    gate.awaitArrivals(1)
    assertTrue(task.asInstanceOf[Task[Int]].cancel())
    assertInstanceOf(classOf[CancelledException], errorOf(task))
    valueOf(cleanedUp.future)
    gate.awaitInterrupts(1)
  }

  @Test def oneCallersTimeoutSparesASharedTask(clock: ManualClock): Unit = {
    val cached = hanging.shared
    val impatient = page.callAsync(cached)
    clock.advance(ms(800))
    timeoutOf(impatient)
    gate.open()
    assertEquals(0, valueOf(cached))
  }

  @Test def aZipFailsAsSoonAsEitherSideDoesAndCanBeCancelled(): Unit = {
    assertEquals((1, "a"), valueOf(part.fork(1).zip(Future("a"))))
    val left = hanging
    assertSame(broken, errorOf(left.zip(Future.failed(broken))))
    assertFalse(left.isCompleted)
    val both = left.zipWith(hanging)(_ + _)
    gate.awaitArrivals(2)
    both.cancel()
    gate.awaitInterrupts(2)
  }

  @Test def whatACallbackThrowsIsReportedToItsContext(): Unit = {
    val reported = Promise[Throwable]()
    val reporting = ExecutionContext.fromExecutor(pool.execute(_), reported.success(_): Unit)
    part.fork(1).foreach(_ => throw broken)(reporting)
    assertSame(broken, valueOf(reported.future))
  }

  @Test def soIsTheRefusalOfACallback(): Unit = {
    val reported = Promise[Throwable]()
    val full = new RejectedExecutionException
    val refusing = ExecutionContext.fromExecutor(_ => throw full, reported.success(_): Unit)
    part.fork(1).foreach(_ => ())(refusing)
    assertSame(full, valueOf(reported.future))
  }

  @Test def anEndlessLoopOverSharedTasksKeepsNoEarlierRound(): Unit = {
    val second = Promise[WeakReference[Future[Int]]]()
    def poll(round: Int): Future[Int] = {
      val rest = part.fork(if (round == 9) gate.pass(round) else round).shared.flatMap { n =>
        if (n == 9) Future.successful(n) else poll(n + 1)
      }
      if (round == 2) second.success(new WeakReference(rest))
      rest
    }
    val loop = poll(1)
    gate.awaitArrivals(1)
    await().until(() => { System.gc(); Boolean.box(valueOf(second.future).get == null) })
    gate.open()
    assertEquals(9, valueOf(loop))
  }

  @Test def aLongRecursiveChainNeedsNoStack(): Unit = {
    def count(n: Int): Future[Int] =
      if (n == 20000) Future.successful(n)
      else Tasks.all(Nil).flatMap(_ => count(n + 1))(ExecutionContext.parasitic)
    assertEquals(20000, valueOf(count(0)))
  }

  @Test def aFallbackRunsInTheReserveAndStopsTheWork(clock: ManualClock): Unit = {
    val task = page.callAsync(hanging.orElseOnTimeout(-1))
    gate.awaitArrivals(1)
    clock.advance(ms(750))
    assertEquals(-1, valueOf(task))
    gate.awaitInterrupts(1)
  }

  @Test def aFallbackHidesNeitherAFailureNorAnOuterStop(): Unit = {
    assertSame(broken, errorOf(part.fork[Int](throw broken).orElseIfUnavailable(-1)))
    val inner = Promise[Int]()
    val outer = part.callAsync(inner.completeWith(hanging.orElseIfUnavailable(-1)).future)
    outer.cancel()
    assertInstanceOf(classOf[CancelledException], errorOf(inner.future)): Unit
  }

  @Test def onlyATasksOwnRefusalCountsAsUnavailable(): Unit = {
    val limited = part.withBulkhead(Bulkhead.of("part", 1, 0))
    val holder = limited.fork(gate.pass(0))
    val refused = classOf[RejectedExecutionException]
    assertEquals(-1, valueOf(limited.fork(1).map(_ + 1).orElseIfUnavailable(-1)))
    assertInstanceOf(refused, errorOf(limited.fork(1).orElseOnTimeout(-1)))
    val nested = part.fork(limited.call(1)).map(_ + 1)
    assertInstanceOf(refused, errorOf(nested.orElseIfUnavailable(-1)))
    assertInstanceOf(refused, errorOf(nested.flatMap(Future(_)).orElseIfUnavailable(-1)))
    assertInstanceOf(refused, errorOf(nested.orElseOnTimeout(0).orElseIfUnavailable(-1)))
    assertTrue(holder.cancel())
  }

  @Test def allKeepsOrderAndStopsTheRestOnAFailure(): Unit = {
    assertEquals(List(1, 2), valueOf(Tasks.all(List(part.fork(1), Future(2)))))
    val slow = hanging.map(_ + 1)
    gate.awaitArrivals(1)
    assertSame(broken, errorOf(Tasks.allOf(slow, Future.failed[String](broken))))
    gate.awaitInterrupts(1)
  }

  @Test def anySkipsAFailureThatRaceTakesAndBothStopTheLosers(): Unit = {
    val losers = List.fill(3)(hanging)
    gate.awaitArrivals(3)
    val failed = Future.failed[Int](broken)
    assertEquals(2, valueOf(Tasks.any(List(failed, part.fork(2), losers(0)))))
    assertSame(broken, errorOf(Tasks.race(List(failed, losers(1)))))
    assertEquals(List(3, 3), valueOf(Tasks.quorum(2, List(Future(3), losers(2), Future(3)))))
    gate.awaitInterrupts(3)
  }

  @Test def whenEveryMirrorFailsEveryFailureIsAvailable(): Unit = {
    val second = new IOException("refused")
    val error = errorOf(Tasks.any(List(Future.failed(broken), Future.failed(second))))
    assertEquals((broken, List(second)), (error, error.getSuppressed.toList))
  }

  @Test def settleTellsALimitForEachFromTheLimitForTheWhole(clock: ManualClock): Unit = {
    val each = Curfew("each", 300.millis)
    val first = Promise[Task[Int]]()
    val task = page.callAsync {
      val slow = each.fork(gate.pass(0))
      first.success(slow)
      Tasks.settle(List(Future.successful(1), Future.failed(broken), slow, hanging))
    }
    gate.awaitArrivals(2)
    clock.advance(ms(300))
    timeoutOf(valueOf(first.future))
    clock.advance(ms(450))

    val results = valueOf(task)
    assertEquals(List(Success(1), Failure(broken)), results.take(2))
    val timeouts = results.drop(2).collect { case Failure(timeout: TimeoutException) => timeout }
    assertEquals(List("\"each\"", "\"page\""), timeouts.map(_.getMessage.takeWhile(_ != ' ')))
    gate.awaitInterrupts(2)
  }

  @Test def partialFailsOnWhatItsFallbackDoesNotMatch(): Unit = {
    val parts = List(part.fork(1), Future.failed(broken))
    assertEquals(List(1, 0), valueOf(Tasks.partial(parts) { case _: IOException => 0 }))
    assertSame(broken, errorOf(Tasks.partial(parts) { case _: TimeoutException => 0 }))
    assertEquals(Failure(broken), valueOf(part.fork[Int](throw broken).settled))
  }
}
