package dev.curfew.tests.libraries

import java.io.IOException
import java.util.concurrent.Callable
import java.util.function.BooleanSupplier
import scala.util.Using

/** `Shapes`, as Scala would have them. */
class ScalaShapes {
  def inCatch(work: Callable[_], cleanUp: Callable[_]): Unit =
    try work.call()
    catch { case _: IOException => cleanUp.call() }

  def inFinally(work: Callable[_], cleanUp: Callable[_]): Unit =
    try work.call()
    finally cleanUp.call()

  def inFinallyAfterReturn(work: Callable[_], cleanUp: Callable[_]): Any =
    try return work.call()
    finally cleanUp.call()

  def inNestedFinally(work: Callable[_], cleanUp: Callable[_]): Unit =
    try work.call()
    finally {
      try Thread.onSpinWait()
      finally cleanUp.call()
    }

  def inResource(work: Callable[_], cleanUp: Callable[_]): Unit = {
    val resource: AutoCloseable = () => cleanUp.call()
    Using.resource(resource)(_ => work.call())
  }

  def afterTry(work: Callable[_], next: Callable[_]): Unit = {
    try work.call()
    catch { case _: IOException => Thread.onSpinWait() }
    finally Thread.onSpinWait()
    next.call()
  }

  def backOffLoop(work: Callable[_]): Unit =
    while (true) {
      try {
        work.call()
        return
      } catch { case _: IOException => Thread.sleep(3600000) }
    }

  def backOffByRecursion(work: Callable[_], pause: Long): Unit =
    try work.call()
    catch {
      case _: IOException =>
        Thread.sleep(pause)
        backOffByRecursion(work, pause)
    }

  def carefulBackOff(work: Callable[_]): Unit = {
    var attempt = 0
    while (attempt < 2) {
      try {
        work.call()
        return
      } catch {
        case _: Exception =>
          try Thread.sleep(3600000)
          catch {
            case stopped: InterruptedException =>
              Thread.currentThread().interrupt()
              throw new IllegalStateException(stopped)
          }
      }
      attempt += 1
    }
  }

  def swallowingLoop(done: BooleanSupplier, onInterrupt: Runnable): Unit =
    while (!done.getAsBoolean) {
      try Thread.sleep(2)
      catch { case _: InterruptedException => onInterrupt.run() }
    }

  def restoringLoop(done: BooleanSupplier, onInterrupt: Runnable): Unit =
    while (!done.getAsBoolean) {
      try Thread.sleep(2)
      catch {
        case _: InterruptedException =>
          onInterrupt.run()
          Thread.currentThread().interrupt()
      }
    }

  def loopThatRestoresLater(done: BooleanSupplier, onInterrupt: Runnable): Unit = {
    var interrupted = false
    while (!done.getAsBoolean) {
      try Thread.sleep(2)
      catch {
        case _: InterruptedException =>
          onInterrupt.run()
          interrupted = true
      }
    }
    if (interrupted) Thread.currentThread().interrupt()
  }

  def loopThatRestoresInHelpers(done: BooleanSupplier, onInterrupt: Runnable): Unit =
    while (!done.getAsBoolean) pause(onInterrupt)

  def pollingLoop(step: Runnable): Unit =
    while (!Thread.currentThread().isInterrupted) step.run()

  def clearsTheFlagAfterwards(work: Runnable): Unit = {
    work.run()
    Thread.interrupted()
  }

  private def pause(onInterrupt: Runnable): Unit = sleepQuietly(2, onInterrupt)

  private def sleepQuietly(millis: Long, onInterrupt: Runnable): Unit =
    try Thread.sleep(millis)
    catch {
      case _: InterruptedException =>
        onInterrupt.run()
        Thread.currentThread().interrupt()
    }
}
