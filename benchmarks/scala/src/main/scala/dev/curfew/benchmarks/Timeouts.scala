package dev.curfew.benchmarks

import dev.curfew.scaladsl.{Curfew, Task, Tasks}
import java.util.concurrent.{CancellationException, ScheduledThreadPoolExecutor, TimeoutException}
import scala.concurrent.ExecutionContext.{global, parasitic}
import scala.concurrent.duration._
import scala.concurrent.{blocking, Await, ExecutionContext, Future, Promise}
import scala.util.{Success, Try}

/** The same jobs with Curfew, and with a promise and a scheduler. Unless a job names `global`, it
  * stays on one thread, so that a hand-over between threads does not hide what is being timed.
  */
final class Timeouts extends AutoCloseable {
  private implicit val ec: ExecutionContext = parasitic
  private val budget = 10.seconds
  private val curfew = Curfew("benchmark", budget)
  private val brief = Curfew("brief", 1.milli)
  private val carrying = Curfew.propagating(parasitic)
  private val scheduler = new ScheduledThreadPoolExecutor(1)
  scheduler.setRemoveOnCancelPolicy(true)

  /** A job with Curfew, and the same without. */
  def job(name: String, size: Int): (() => Any, () => Any) = {
    val items = (1 to size).toVector
    def repeat[A](first: A)(step: A => A): A = items.foldLeft(first)((last, _) => step(last))

    def both(a: => Any, b: => Any) = (() => a, () => b)
    def futures(a: => Future[Any], b: => Future[Any]) = both(await(a), await(b))

    /** Something done with one future, which is completed afterwards. */
    def onPending(a: Future[Int] => Future[Any], b: Future[Int] => Future[Any]) =
      both(completing(1)(all => a(all.head)), completing(1)(all => b(all.head)))

    /** The same, once the future has its timeout. */
    def onLimited(a: Task[Int] => Future[Any], b: Future[Int] => Future[Any]) =
      onPending(f => a(curfew.callAsync(f)), f => b(within(f)))
    def same(use: Future[Int] => Future[Any]) = onLimited(use, use)

    /** A join of futures that have a timeout each. */
    def joining(a: Seq[Future[Int]] => Future[Any], b: Seq[Future[Int]] => Future[Any]) = both(
      completing(size)(all => a(all.map(curfew.callAsync(_)))),
      completing(size)(all => b(all.map(within(_))))
    )
    def tries(all: Seq[Future[Int]]) = Future.sequence(all.map(_.transform(Success(_))))
    def zero: PartialFunction[Throwable, Int] = { case _: TimeoutException => 0 }
    def never = Promise[Int]().future

    name match {
      case "call" => both(curfew.call(size), await(within(Future(size))))
      case "attempt" => both(curfew.attempt(size), Try(await(within(Future(size)))))
      case "remaining" => both(curfew.call(Curfew.remaining), await(within(Future(size.seconds.fromNow.timeLeft))))
      case "callAsync" => same(identity)
      case "cancellable" =>
        onPending(f => curfew.callAsync(Task.cancellable(f)(())), within(_).andThen { case _ => () })
      case "fork" => futures(curfew.fork(size), within(Future(size)))
      case "cancel" => both(
          { val task = curfew.callAsync(never); task.cancel(); await(task.ended) },
          { val work = Promise[Int](); val answer = within(work.future)
            work.failure(new CancellationException); answer.value })
      case "onComplete" => same(f => { f.onComplete(_ => ()); f })
      case "shared" => onLimited(_.shared, identity)
      case "ended" => onLimited(_.ended, identity)
      case "recover" => same(_.recover(zero))
      case "transformWith" => same(_.transformWith(Future.fromTry))
      case "zip" => same(f => f.zip(f))
      case "settled" => onLimited(_.settled, _.transform(Success(_)))
      case "orElse" => onLimited(_.orElseOnTimeout(0), _.recover(zero))
      case "map" => same(repeat(_)(_.map(_ + 1)))
      case "flatMap" => same(repeat(_)(_.flatMap(Future.successful)))
      case "propagating" =>
        onPending(
          f => curfew.callAsync(repeat(f)(_.map(_ + 1)(carrying))),
          f => within(repeat(f)(_.map(_ + 1)))
        )
      case "nested" =>
        def nest(depth: Int, f: Future[Int]): Future[Int] =
          if (depth == 0) f else curfew.callAsync(nest(depth - 1, f))
        onPending(nest(size, _), repeat(_)(within(_)))
      case "all" => joining(Tasks.all, Future.sequence(_))
      case "allOf" => joining(Tasks.allOf(_: _*), Future.sequence(_))
      case "any" => joining(Tasks.any, Future.find(_)(_ => true))
      case "race" => joining(Tasks.race, Future.firstCompletedOf(_))
      case "quorum" => joining(Tasks.quorum(size, _), Future.sequence(_))
      case "settle" => joining(Tasks.settle, tries)
      case "partial" => joining(Tasks.partial(_)(zero), all => Future.traverse(all)(_.recover(zero)))
      case "forkBlocking" =>
        futures(curfew.forkBlocking(size), within(Future(blocking(size))(global)))
      case "chain" => futures(
          curfew.fork(1)(global).map(_ + 1)(global).flatMap(curfew.fork(_)(global))(global),
          within(Future(1)(global)).map(_ + 1)(global).flatMap(n => within(Future(n)(global)))(global)
        )
      case "fanOut" => futures(
          curfew.callAsync(Tasks.all(items.map(curfew.fork(_)(global)))),
          within(Future.traverse(items)(n => within(Future(n)(global))))
        )
      case "forkEach" => futures(
          Tasks.all(curfew.forkEach(items, size)(identity)(global)),
          within(Future.traverse(items)(Future(_)(global)))
        )
      case "timeout" =>
        futures(tries(items.map(_ => brief.callAsync(never))), tries(items.map(_ => within(never, 1.milli))))
      case "fallback" => futures(
          Future.traverse(items)(_ => brief.callAsync(never).orElseOnTimeout(0)),
          Future.traverse(items)(_ => within(never, 1.milli).recover(zero))
        )
    }
  }

  override def close(): Unit = scheduler.shutdownNow(): Unit

  /** The hand-written way at its best: one promise, no hop, and the timer cancelled. */
  private def within[A](future: Future[A], limit: FiniteDuration = budget): Future[A] = {
    val answer = Promise[A]()
    val expire: Runnable = () => answer.tryFailure(new TimeoutException): Unit
    val timer = scheduler.schedule(expire, limit.toNanos, NANOSECONDS)
    future.onComplete { result =>
      timer.cancel(false)
      answer.tryComplete(result)
    }
    answer.future
  }

  private def completing(count: Int)(use: Seq[Future[Int]] => Future[Any]): Any = {
    val replies = List.fill(count)(Promise[Int]())
    val result = use(replies.map(_.future))
    replies.foreach(_.success(1))
    await(result)
  }

  private def await[A](future: Future[A]): A = Await.result(future, Duration.Inf)
}
