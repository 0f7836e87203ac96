package dev.curfew.scaladsl

import dev.curfew.{Bulkhead, CurfewScope, DeadlineExceededException, ItemWork, Outcome, Work}
import dev.curfew.{Curfew => JavaCurfew}
import scala.concurrent.duration.FiniteDuration
import scala.concurrent.{ExecutionContext, Future}
import scala.jdk.CollectionConverters._
import scala.jdk.DurationConverters._
import scala.jdk.OptionConverters._
import scala.util.control.ControlThrowable
import scala.util.{Failure, Success, Try}

/** A named time limit that stops the work. It is immutable: keep one in a `val` for each
  * dependency. Each use opens a scope whose deadline is the earlier of the budget and the enclosing
  * deadline, whether that was set from Scala or from Java.
  *
  * A timeout is always a `TimeoutException`, caused by a `DeadlineExceededException`.
  */
final class Curfew private (val asJava: JavaCurfew) {

  /** A copy with another budget. */
  def withBudget(budget: FiniteDuration): Curfew = configure(_.withBudget(budget.toJava))

  /** A copy that keeps this much time back for the fallbacks inside it. */
  def withReserve(reserve: FiniteDuration): Curfew = configure(_.withReserve(reserve.toJava))

  /** A copy whose work needs a permit, from its start until it has ended. */
  def withBulkhead(bulkhead: Bulkhead): Curfew = configure(_.withBulkhead(bulkhead))

  /** A copy that ignores the enclosing deadline and stop. It needs a budget. */
  def detached: Curfew = configure(_.detached())

  /** A copy with any other setting of the Java class: `configure(_.withoutInterrupt())`. */
  def configure(change: JavaCurfew => JavaCurfew): Curfew = new Curfew(change(asJava))

  /** Runs `body` on this thread. A stop interrupts it, and this returns only when it does. */
  def call[A](body: => A): A = inPlace(body)(asJava.call[A, Exception](_))

  /** Like [[call]], but gives up one reserve before the enclosing deadline, and returns the failure
    * for a fallback to act on. It throws a fatal error, and the stop of the enclosing scope.
    */
  def attempt[A](body: => A): Try[A] =
    Errors.toTry(inPlace(body)(asJava.attempt[A](_))) match {
      case Failure(error) => Try(throw error)
      case success @ Success(_) => success
    }

  /** `Future(body)` with a deadline: a stop interrupts `body`, or keeps it from starting. */
  def fork[A](body: => A)(implicit ec: ExecutionContext): Task[A] = on(ec).forkBlocking(body)

  /** Like [[fork]], on the curfew's own executor: by default a virtual thread on Java 21 and later.
    */
  def forkBlocking[A](body: => A): Task[A] = Task.fromJava(asJava.fork[A](() => body))

  /** Forks a task for each item, in their order, with only so many running at once. They share one
    * budget, which starts now. For a limit on each item, [[call]] a second curfew inside `work`.
    */
  def forkEach[A, B](items: Iterable[A], maxConcurrent: Int)(work: A => B)(implicit
      ec: ExecutionContext
  ): Seq[Task[B]] = {
    val each: ItemWork[A, B] = work(_)
    val tasks = on(ec).asJava.forkEach[A, B](items.asJavaCollection, maxConcurrent, each)
    tasks.asScala.iterator.map(Task.fromJava).toVector
  }

  /** Puts a deadline on a future. `start` runs in the new scope, so the tasks that it starts share
    * the deadline and stop with it.
    *
    * Nothing can stop the work behind a plain `Future`: the caller is answered on time, and the end
    * is unconfirmed. See [[Task.cancellable]].
    */
  def callAsync[A](start: => Future[A]): Task[A] =
    Task.fromJava(asJava.callAsync[A](() => Bridge.toStage(start)))

  override def toString: String = asJava.toString

  /** A task is in a scope of its own, so it needs no propagating. */
  private def on(ec: ExecutionContext): Curfew =
    configure(_.withExecutor(Propagating.prepared(Propagating.unwrap(ec))))

  /** To the core, a `return` or `break` out of `body` is a success, which stops no child. */
  private def inPlace[A, R](body: => A)(run: Work[A, Exception] => R): R = {
    var jump: ControlThrowable = null
    val work: Work[A, Exception] = () =>
      try body
      catch { case control: ControlThrowable => jump = control; null.asInstanceOf[A] }
    val result =
      try run(work)
      catch { case late: DeadlineExceededException => throw Errors.timeout(late) }
    result match {
      case late: Outcome[_] if !late.isSuccess => result // a stop came first, and is the answer
      case _ => if (jump != null) throw jump else result
    }
  }
}

object Curfew {

  /** A curfew with a budget. One of zero or less has passed already. */
  def apply(name: String, budget: FiniteDuration): Curfew =
    fromJava(JavaCurfew.of(name, budget.toJava))

  /** A curfew with no budget of its own: only the enclosing deadline applies. */
  def inherit(name: String): Curfew = fromJava(JavaCurfew.inherit(name))

  /** The same curfew, for use from Scala. */
  def fromJava(curfew: JavaCurfew): Curfew = new Curfew(curfew)

  /** The scope that this thread works for. Outside any curfew it is one that never stops. */
  def current: CurfewScope = JavaCurfew.current()

  /** The time until the current deadline, if there is one. */
  def remaining: Option[FiniteDuration] = current.remaining().toScala.map(_.toScala)

  /** Makes the deadline follow plain futures too. A `Future(body)` or a callback on the result is
    * the work of the scope in which it was written: a stop interrupts it, and after a stop it
    * begins interrupted. One instance serves every request.
    */
  def propagating(ec: ExecutionContext): ExecutionContext = new Propagating(Propagating.unwrap(ec))
}
