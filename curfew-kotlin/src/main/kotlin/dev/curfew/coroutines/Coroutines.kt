@file:JvmName("Coroutines")

package dev.curfew.coroutines

import dev.curfew.Curfew
import dev.curfew.DeadlineExceededException
import dev.curfew.Task
import java.util.concurrent.CompletionException
import java.util.concurrent.TimeoutException
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.suspendCancellableCoroutine

/**
 * Runs a block in a new scope of a curfew, a child of the current one. The scope is current in the
 * block and in its coroutines, on any dispatcher. Behind a full bulkhead, this suspends.
 *
 * A stop cancels the block's job. Cancelling that job, or a failure in it, stops the scope, and
 * with it any blocking call. `withContext(NonCancellable)` is clean-up, and is spared.
 *
 * Like `withTimeout`, it returns only when the block and its coroutines have ended.
 *
 * @throws DeadlineExceededException after a timeout. It is a failure, and not a cancellation.
 * @throws dev.curfew.CancelledException after any other stop
 */
suspend fun <T> withCurfew(curfew: Curfew, block: suspend CoroutineScope.() -> T): T =
  ScopedBlock<T>(curfew).run(block)

/**
 * Waits for a task's value without blocking a thread, which `Task.await()` does even in a
 * coroutine. Cancelling the wait stops the task, unless another stage or waiter wants its answer.
 *
 * @throws DeadlineExceededException if the task timed out
 */
suspend fun <T> Task<T>.awaitSuspending(): T = suspendCancellableCoroutine { waiter ->
  val stage = handle { value, error: Throwable? ->
    waiter.resumeWith(if (error == null) Result.success(value) else Result.failure(unwrap(error)))
  }
  waiter.invokeOnCancellation { stage.cancel(true) }
}

private fun unwrap(error: Throwable): Throwable {
  val cause = error.cause
  return when {
    error is CompletionException && cause != null -> unwrap(cause)
    error is TimeoutException && cause is DeadlineExceededException -> cause
    else -> error
  }
}
