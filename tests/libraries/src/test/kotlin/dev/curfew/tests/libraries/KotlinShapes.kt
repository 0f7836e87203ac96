package dev.curfew.tests.libraries

import java.io.IOException
import java.util.concurrent.Callable
import java.util.function.BooleanSupplier

/** `Shapes`, as Kotlin would have them. */
class KotlinShapes {
    fun inCatch(work: Callable<*>, cleanUp: Callable<*>) {
        try {
            work.call()
        } catch (e: IOException) {
            cleanUp.call()
        }
    }

    fun inFinally(work: Callable<*>, cleanUp: Callable<*>) {
        try {
            work.call()
        } finally {
            cleanUp.call()
        }
    }

    fun inFinallyAfterReturn(work: Callable<*>, cleanUp: Callable<*>): Any? {
        try {
            return work.call()
        } finally {
            cleanUp.call()
        }
    }

    fun inNestedFinally(work: Callable<*>, cleanUp: Callable<*>) {
        try {
            work.call()
        } finally {
            try {
                Thread.onSpinWait()
            } finally {
                cleanUp.call()
            }
        }
    }

    fun inResource(work: Callable<*>, cleanUp: Callable<*>) {
        AutoCloseable { cleanUp.call() }.use { work.call() }
    }

    fun afterTry(work: Callable<*>, next: Callable<*>) {
        try {
            work.call()
        } catch (e: IOException) {
            Thread.onSpinWait()
        } finally {
            Thread.onSpinWait()
        }
        next.call()
    }

    fun backOffLoop(work: Callable<*>) {
        while (true) {
            try {
                work.call()
                return
            } catch (e: IOException) {
                Thread.sleep(3_600_000)
            }
        }
    }

    fun backOffByRecursion(work: Callable<*>, pause: Long) {
        try {
            work.call()
        } catch (e: IOException) {
            Thread.sleep(pause)
            backOffByRecursion(work, pause)
        }
    }

    fun carefulBackOff(work: Callable<*>) {
        repeat(2) {
            try {
                work.call()
                return
            } catch (e: Exception) {
                try {
                    Thread.sleep(3_600_000)
                } catch (stopped: InterruptedException) {
                    Thread.currentThread().interrupt()
                    throw IllegalStateException(stopped)
                }
            }
        }
    }

    fun swallowingLoop(done: BooleanSupplier, onInterrupt: Runnable) {
        while (!done.asBoolean) {
            try {
                Thread.sleep(2)
            } catch (e: InterruptedException) {
                onInterrupt.run()
            }
        }
    }

    fun restoringLoop(done: BooleanSupplier, onInterrupt: Runnable) {
        while (!done.asBoolean) {
            try {
                Thread.sleep(2)
            } catch (e: InterruptedException) {
                // An inlined lambda, which kotlinc marks by storing a zero.
                onInterrupt.let { it.run() }
                Thread.currentThread().interrupt()
            }
        }
    }

    fun loopThatRestoresLater(done: BooleanSupplier, onInterrupt: Runnable) {
        var interrupted = false
        while (!done.asBoolean) {
            try {
                Thread.sleep(2)
            } catch (e: InterruptedException) {
                onInterrupt.run()
                interrupted = true
            }
        }
        if (interrupted) Thread.currentThread().interrupt()
    }

    fun loopThatRestoresInHelpers(done: BooleanSupplier, onInterrupt: Runnable) {
        while (!done.asBoolean) pause(onInterrupt)
    }

    fun pollingLoop(step: Runnable) {
        while (!Thread.currentThread().isInterrupted) step.run()
    }

    fun clearsTheFlagAfterwards(work: Runnable) {
        work.run()
        Thread.interrupted()
    }

    private fun pause(onInterrupt: Runnable) = sleepQuietly(2, onInterrupt)

    private fun sleepQuietly(millis: Long, onInterrupt: Runnable) {
        try {
            Thread.sleep(millis)
        } catch (e: InterruptedException) {
            onInterrupt.run()
            Thread.currentThread().interrupt()
        }
    }
}
