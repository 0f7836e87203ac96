package dev.curfew.scaladsl

import dev.curfew.spi.AdapterScope
import dev.curfew.{CurfewScope, Outcome, Report, Task => JavaTask, Tasks => JavaTasks}
import java.util.concurrent.CompletableFuture
import java.util.function.{Function => JavaFunction}
import java.util.{List => JavaList}
import scala.annotation.unchecked.uncheckedVariance
import scala.concurrent.duration.Duration
import scala.concurrent.{CanAwait, ExecutionContext, Future, Promise}
import scala.jdk.FutureConverters._
import scala.util.{Success, Try}

/** A `Future` that reaches back to its work. It is answered by the deadline, whether or not the
  * work has stopped by then; [[ended]] tells when it has.
  *
  * Every future derived from a task is a task. Its function runs in the scope and context in which
  * it was attached, so the deadline follows `map` and `flatMap`, and stopping it stops the work
  * that it waits for. To cache a task or give it to several callers, hand out [[shared]].
  */
final class Task[+A] private (stage: JavaTask[A]) extends Future[A] {

  /** Stops the work and fails with a `CancelledException`, unless there is an answer already. */
  def cancel(): Boolean = stage.cancel(true)

  /** The scope of the work; for a derived task, that of the task at the head of its chain. */
  def scope: CurfewScope = stage.scope()

  /** Completes when the work of [[scope]] has really ended. */
  def ended: Future[Report] = stage.ended().asScala

  /** A plain future with the same answer, through which nobody can stop the work. */
  def shared: Future[A] = {
    val promise = Promise[A]()
    stage.copy().handle[Boolean]((value, error) => promise.tryComplete(Errors.toTry(value, error)))
    promise.future
  }

  /** The same task, for use from Java. */
  def asJava[B >: A]: JavaTask[B] = stage.asInstanceOf[JavaTask[B]]

  /** The result, or a timeout one reserve before the current deadline, when the work is stopped.
    * That leaves a fallback time to run. If the current scope itself stops, this fails.
    */
  def settled: Task[Try[A]] = Task.fromJava(outcome.thenApply[Try[A]](one => Errors.toTry(one.get(0))))

  /** The value, or the fallback after a timeout. Gives up like [[settled]]. */
  def orElseOnTimeout[B >: A](fallback: => B)(implicit ec: ExecutionContext): Task[B] =
    orElse(_.isInstanceOf[Outcome.TimedOut[_]], fallback)

  /** The value, or the fallback after a timeout or a refusal. Gives up like [[settled]]. */
  def orElseIfUnavailable[B >: A](fallback: => B)(implicit ec: ExecutionContext): Task[B] =
    orElse(
      why => why.isInstanceOf[Outcome.TimedOut[_]] || why.isInstanceOf[Outcome.Rejected[_]],
      fallback
    )

  override def transform[B](f: Try[A] => Try[B])(implicit ec: ExecutionContext): Task[B] =
    Task.fromJava(
      stage.handleAsync[B](
        (value: A, error: Throwable) => {
          val result = Errors.toTry(value, error)
          val next = f(result)
          // A failure that is passed on keeps its wrapper, by which the core classifies it.
          if (error != null && next == result) throw error else next.get
        },
        Propagating.prepared(ec)
      )
    )

  override def transformWith[B](f: Try[A] => Future[B])(implicit ec: ExecutionContext): Task[B] =
    Task.fromJava(
      results.thenComposeAsync[B](
        (result: Try[A]) => Bridge.toStage(f(result)),
        Propagating.prepared(ec)
      )
    )

  override def onComplete[U](f: Try[A] => U)(implicit ec: ExecutionContext): Unit = {
    val executor = Propagating.prepared(ec)
    // A stage would keep to itself whatever goes wrong, and nobody holds this one.
    def reporting(step: => Any): Unit =
      try step: Unit
      catch { case error: Throwable => ec.reportFailure(error) }
    stage.handleAsync[Unit](
      (value: A, error: Throwable) => reporting(f(Errors.toTry(value, error))),
      (job: Runnable) => reporting(executor.execute(job))
    ): Unit
  }

  // Future promises that a zip fails as soon as either side does; the inherited one would not.
  override def zipWith[U, R](that: Future[U])(f: (A, U) => R)(implicit
      ec: ExecutionContext
  ): Task[R] = {
    val other = Bridge.toStage(that)
    // One route from each side. Both are stages of the tasks, so cancelling the zip reaches those.
    val fromThis = stage.thenCompose[(A, U)](a => other.thenApply[(A, U)](u => (a, u)))
    val fromOther = other match {
      case _: JavaTask[_] => other.thenCompose[(A, U)](u => stage.thenApply[(A, U)](a => (a, u)))
      case _ => other.thenCompose[(A, U)](_ => new CompletableFuture[(A, U)])
    }
    val zip: JavaFunction[(A, U), R] = f.tupled(_)
    Task.fromJava(fromThis.applyToEitherAsync[R](fromOther, zip, Propagating.prepared(ec)))
  }

  // These narrow the type, so that a for-comprehension over tasks is a task.

  override def map[B](f: A => B)(implicit ec: ExecutionContext): Task[B] =
    Task.fromJava(stage.thenApplyAsync[B]((a: A) => f(a), Propagating.prepared(ec)))

  override def flatMap[B](f: A => Future[B])(implicit ec: ExecutionContext): Task[B] =
    Task.fromJava(
      stage.thenComposeAsync[B]((a: A) => Bridge.toStage(f(a)), Propagating.prepared(ec))
    )

  override def recover[B >: A](pf: PartialFunction[Throwable, B])(implicit
      ec: ExecutionContext
  ): Task[B] = transform(_.recover(pf))

  override def isCompleted: Boolean = stage.isDone

  override def value: Option[Try[A]] = if (isCompleted) Some(answer) else None

  override def ready(atMost: Duration)(implicit permit: CanAwait): this.type = {
    if (!isCompleted) shared.ready(atMost)
    this
  }

  override def result(atMost: Duration)(implicit permit: CanAwait): A = ready(atMost).answer.get

  override def toString: String = s"Task(${scope.name()}, ${value.getOrElse("<not completed>")})"

  /** Only read once the stage is done. */
  private def answer: Try[A] =
    if (stage.isCompletedExceptionally) failure else Success(stage.join())

  private lazy val failure: Try[A] = results.join()

  private def results: JavaTask[Try[A]] @uncheckedVariance =
    stage.handle[Try[A]]((value: A, error: Throwable) => Errors.toTry(value, error))

  private def outcome: JavaTask[JavaList[Outcome[A]]] @uncheckedVariance =
    JavaTasks.settle[A](JavaList.of(stage))

  /** Any other answer is this task's own, with the wrapper by which the core classifies it. */
  private def orElse[B >: A](applies: Outcome[_] => Boolean, fallback: => B)(implicit
      ec: ExecutionContext
  ): Task[B] =
    Task.fromJava(outcome).flatMap { one =>
      if (applies(one.get(0))) Future.successful(fallback) else this
    }
}

object Task {

  /** The same task, for use from Scala. */
  def fromJava[A](task: JavaTask[A]): Task[A] = new Task(task)

  /** Gives a future that is already running a way to be stopped. `cancel` runs at most once, on any
    * thread, if the future is unfinished when the current scope or the result is stopped.
    *
    * The end is confirmed if the future has completed by the time `cancel` returns.
    */
  def cancellable[A](future: Future[A])(cancel: => Unit): Task[A] = {
    val bridge = new Bridge(future, () => cancel)
    val task = Running.callAsync[A](() => bridge)
    // A scope that had stopped already follows nothing, but the future is running all the same.
    if (task.scope().report().startedAfter().isEmpty && bridge.cancel(true))
      AdapterScope.current().unconfirmed("a future was cancelled; its work may run on")
    fromJava(task)
  }

  private val Running = dev.curfew.Curfew.inherit("future")
}
