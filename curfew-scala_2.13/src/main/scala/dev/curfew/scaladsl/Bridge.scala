package dev.curfew.scaladsl

import dev.curfew.Discardable
import dev.curfew.spi.AdapterScope
import java.util.concurrent.{CancellationException, CompletableFuture}
import scala.concurrent.ExecutionContext.parasitic
import scala.concurrent.Future
import scala.util.{Failure, Success, Try}

/** A plain `Future` as a stage that the core can cancel.
  *
  * Cancelling lets go of the future, since one that never completes would otherwise keep its scope
  * and its permit for ever. The producer cannot learn of that, so a late value is discarded here.
  */
private final class Bridge[A](future: Future[A], stop: () => Unit) extends CompletableFuture[A] {
  private val scope = Curfew.current

  future.value match {
    case Some(result) => settle(result)
    case None => future.onComplete(settle)(parasitic)
  }

  override def cancel(mayInterruptIfRunning: Boolean): Boolean = {
    try if (!future.isCompleted) stop()
    finally completeExceptionally(new Bridge.Released): Unit
    isCancelled
  }

  private def settle(result: Try[A]): Unit = result match {
    case Success(value) => if (!complete(value)) discard(value)
    case Failure(error) => completeExceptionally(error): Unit
  }

  private def discard(value: A): Unit = value match {
    case _ if !scope.isOutside => AdapterScope.of(scope).discard(value)
    case single: Discardable => single.close()
    case _ => ()
  }
}

private object Bridge {

  /** A stack trace would show only the stop thread, and cost more than the rest of the stop. */
  private final class Released extends CancellationException {
    override def fillInStackTrace(): Throwable = this
  }

  def toStage[A](future: Future[A]): CompletableFuture[A] = future match {
    case task: Task[A] => task.asJava[A]
    case null => throw new NullPointerException("the Future is null")
    case plain =>
      plain.value match {
        case Some(Success(value)) => CompletableFuture.completedFuture(value)
        case _ => new Bridge(plain, () => ())
      }
  }
}
