package dev.curfew.scaladsl

import dev.curfew.test.{Gate, ManualClock}
import dev.curfew.{Bulkhead, CancelledException, DeadlineExceededException, Verdict}
import java.io.IOException
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.{ExecutionException, RejectedExecutionException, TimeoutException}
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.Test
import scala.concurrent.duration._
import scala.concurrent.{ExecutionContext, Future, Promise}
import scala.util.control.Breaks.{break, breakable}
import scala.util.{Failure, Success}

class CurfewTest extends Fixtures {
  private implicit val ec: ExecutionContext = pool
  private val page = Curfew("page", 800.millis)
  private val stock = Curfew("stock", 300.millis)
  private val gate = Gate.cooperative()

  @Test def aTimeoutNamesTheDependencyAndTheTagsAndStopsTheWork(clock: ManualClock): Unit = {
    val task = page.callAsync {
      Curfew.current.tag("order", "42")
      stock.fork(gate.pass(7)).map(_ + 1)
    }
    gate.awaitArrivals(1)
    clock.advance(ms(299))
    assertFalse(task.isCompleted)
    clock.advance(ms(1))

    val timeout = timeoutOf(task)
    assertTrue(timeout.getMessage.contains("page > stock {order=42}"), timeout.getMessage)
    val cause = assertInstanceOf(classOf[DeadlineExceededException], timeout.getCause)
    assertEquals("stock", cause.scopeName())
    assertTrue(valueOf(task.ended).confirmed())
    assertEquals((1, 0), (gate.interrupts(), gate.waiting()))
  }

  @Test def stubbornWorkIsAnsweredOnTimeAndEndsLater(clock: ManualClock): Unit = {
    val stubborn = Gate.stubborn()
    val task = stock.forkBlocking(stubborn.pass())
    stubborn.awaitArrivals(1)
    clock.advance(ms(300))
    timeoutOf(task)
    clock.advance(ms(100))
    assertFalse(task.ended.isCompleted)
    stubborn.open()
    assertEquals(ms(100), valueOf(task.ended).overrun())
  }

  @Test def workThatExpiresInTheQueueNeverRuns(clock: ManualClock): Unit = {
    val queued = Promise[Runnable]()
    val busy = ExecutionContext.fromExecutor(job => queued.success(job): Unit)
    val runs = new AtomicInteger
    val task = stock.fork(runs.incrementAndGet())(busy)
    clock.advance(ms(300))
    valueOf(queued.future).run()
    assertFalse(timeoutOf(task).getCause.asInstanceOf[DeadlineExceededException].started())
    assertEquals(0, runs.get)
  }

  @Test def eachKindOfFailureArrivesAsAFutureWouldHoldIt(clock: ManualClock): Unit = {
    val broken = new IOException("reset")
    assertSame(broken, errorOf(stock.fork[Int](throw broken).map(_ + 1).flatMap(Future(_))))
    assertSame(broken, errorOf(stock.callAsync(Future.failed(broken))))
    assertSame(broken, errorOf(stock.callAsync(throw broken)))

    val fatal = new StackOverflowError
    val boxed = errorOf(stock.fork(throw fatal))
    assertSame(fatal, assertInstanceOf(classOf[ExecutionException], boxed).getCause)

    val closed = ExecutionContext.fromExecutor(_ => throw new RejectedExecutionException)
    assertInstanceOf(classOf[RejectedExecutionException], errorOf(stock.fork(1)(closed)))
    assertInstanceOf(classOf[RejectedExecutionException], errorOf(stock.fork(1).map(_ + 1)(closed)))

    val idle = stock.fork(1)(ExecutionContext.fromExecutor(_ => ()))
    assertTrue(idle.cancel())
    assertInstanceOf(classOf[CancelledException], errorOf(idle))
    assertEquals(ms(0), clock.elapsed())
  }

  @Test def callThrowsATimeoutExceptionAndAttemptReturnsIt(clock: ManualClock): Unit = {
    assertThrows(classOf[TimeoutException], () => stock.call(clock.advance(ms(300))))
    assertInstanceOf(classOf[TimeoutException], stock.attempt(clock.advance(ms(300))).failed.get)
    assertFalse(Thread.interrupted())

    val broken = new IOException("reset")
    assertEquals(Failure(broken), stock.attempt(throw broken))
    assertEquals(Success(Some(300.millis)), stock.attempt(Curfew.remaining))
    assertThrows(classOf[LinkageError], () => stock.attempt(throw new LinkageError): Unit)
    assertEquals(None, Curfew.remaining)
  }

  @Test def aJumpOutOfTheBodyIsNeitherWrappedNorAFailure(): Unit =
    for (run <- List[(() => Unit) => Any](f => stock.call(f()), f => stock.attempt(f()))) {
      val child = Promise[Task[Int]]()
      breakable {
        run { () =>
          child.success(page.fork(gate.pass(1)))
          break()
        }
        fail[Unit]("the jump was lost")
      }
      val running = valueOf(child.future)
      assertEquals(Verdict.SUCCESS, running.scope.parent().get().report().outcome())
      assertTrue(running.cancel())
    }

  @Test def aJumpAfterTheDeadlineIsATimeout(clock: ManualClock): Unit = {
    def lateJump(): Unit = { clock.advance(ms(300)); break() }
    assertThrows(classOf[TimeoutException], () => stock.call(lateJump()))
    assertInstanceOf(classOf[TimeoutException], stock.attempt(lateJump()).failed.get): Unit
  }

  @Test def aForkThatWasQueuedHasWhatItsContextCapturedFromItsCaller(): Unit = {
    val user = new ThreadLocal[String]
    val carrying = new ExecutionContext {
      override def execute(job: Runnable): Unit = pool.execute(job)
      override def reportFailure(cause: Throwable): Unit = pool.reportFailure(cause)
      override def prepare(): ExecutionContext = {
        val caller = user.get
        ExecutionContext.fromExecutor(job => pool.execute { () => user.set(caller); job.run() })
      }
    }
    val limited = stock.withBulkhead(Bulkhead.of("stock", 1, 2))
    val tasks = List("ann", "bob").map { name =>
      user.set(name)
      limited.fork { gate.pass(); user.get }(carrying)
    }
    user.set("eve")
    val batch = limited.forkEach(List(1), 1)(_ => user.get)(carrying)
    gate.open()
    assertEquals(List("ann", "bob", "eve"), valueOf(Tasks.all(tasks ++ batch)))
  }

  @Test def aFutureThatNeverCompletesGivesBackItsPermitUnconfirmed(clock: ManualClock): Unit = {
    val bulkhead = Bulkhead.of("stock", 1, 0)
    val task = stock.withBulkhead(bulkhead).callAsync(Future.never)
    assertEquals(1, bulkhead.running())
    clock.advance(ms(300))
    timeoutOf(task)
    assertFalse(valueOf(task.ended).confirmed())
    assertEquals(0, bulkhead.running())
  }

  @Test def aPlainFuturesLateValueIsDiscarded(clock: ManualClock): Unit = {
    val (lease, discarded) = (Promise[String](), Promise[Any]())
    val task = stock.configure(_.withDiscard(discarded.success(_): Unit)).callAsync(lease.future)
    clock.advance(ms(300))
    valueOf(task.ended)
    lease.success("connection")
    assertEquals("connection", valueOf(discarded.future))
  }

  @Test def aCancelActionRunsOnceAndOnlyForAnUnfinishedFuture(clock: ManualClock): Unit = {
    val cancels = new AtomicInteger
    def request(reply: Promise[Int]) = stock.callAsync {
      Task.cancellable(reply.future) {
        cancels.incrementAndGet()
        reply.failure(new IOException("aborted"))
      }.map(_ + 1)
    }
    val (inTime, late) = (request(Promise.successful(1)), request(Promise()))
    assertEquals(2, valueOf(inTime))
    clock.advance(ms(300))
    late.cancel()
    timeoutOf(late)
    assertTrue(valueOf(late.ended).confirmed())
    assertEquals(1, cancels.get)
  }

  @Test def aCancelActionGivenAfterTheStopStillRuns(clock: ManualClock): Unit = {
    val cancelled = Promise[Unit]()
    val task = stock.callAsync {
      clock.advance(ms(300))
      Task.cancellable(Future.never)(cancelled.success(()))
    }
    timeoutOf(task)
    valueOf(cancelled.future)
    assertFalse(valueOf(task.ended).confirmed())
  }

  @Test def aBatchRunsSoManyAtOnceUnderOneBudget(clock: ManualClock): Unit = {
    val tasks = page.forkEach(1 to 5, maxConcurrent = 2)(n => if (n == 1) n else gate.pass(n))
    gate.awaitArrivals(2)
    assertEquals(1, valueOf(tasks.head))
    clock.advance(ms(800))
    tasks.tail.foreach(timeoutOf)
    tasks.foreach(task => valueOf(task.ended))
    assertEquals((2, 0), (gate.arrivals(), gate.waiting()))
  }
}
