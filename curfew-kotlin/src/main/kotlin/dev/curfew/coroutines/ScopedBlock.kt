package dev.curfew.coroutines

import dev.curfew.Curfew
import dev.curfew.CurfewScope
import dev.curfew.spi.Operation
import java.util.concurrent.CompletableFuture
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.intrinsics.COROUTINE_SUSPENDED
import kotlin.coroutines.intrinsics.intercepted
import kotlin.coroutines.intrinsics.suspendCoroutineUninterceptedOrReturn
import kotlin.coroutines.resume
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.job
import kotlinx.coroutines.withContext

/**
 * One call of [withCurfew]. It is a `callAsync` whose stage completes with the block, so the core
 * queues it behind a bulkhead, and decides between the block's result and a stop.
 */
internal class ScopedBlock<T>(curfew: Curfew) {
  /** Null if the task was refused, or stopped before its turn. */
  private val admitted = CompletableDeferred<CurfewScope?>()

  private val blockEnd = CompletableFuture<T>()

  private val task =
    Operation.callAsync<T>(curfew) {
      admitted.complete(Curfew.current())
      blockEnd
    }

  suspend fun run(block: suspend CoroutineScope.() -> T): T {
    val result = runCatching { runIn(awaitTurn(), block) }
    val unstopped = !task.isDone && !task.scope().isStopped
    result.fold(blockEnd::complete, blockEnd::completeExceptionally)
    // Waiting even in a cancelled caller gives a failure to it, and leaves no value unclaimed.
    val answer = runCatching { withContext(NonCancellable) { task.awaitSuspending() } }
    if (Curfew.current() === task.scope()) {
      leaveThread()
    }
    if (answer.exceptionOrNull() is CancellationException) {
      currentCoroutineContext().ensureActive()
      if (unstopped) {
        result.getOrThrow() // the block's own, as from a withTimeout in it, which a task replaces
      }
    }
    return answer.getOrThrow()
  }

  private suspend fun awaitTurn(): CurfewScope {
    if (!admitted.isCompleted) {
      task.handle { _, _ -> admitted.complete(null) }
    }
    try {
      return admitted.await() ?: throw CancellationException("the curfew did not let it start")
    } catch (e: CancellationException) {
      task.cancel(true)
      throw e
    }
  }

  private suspend fun runIn(scope: CurfewScope, block: suspend CoroutineScope.() -> T): T {
    val caller = currentCoroutineContext()[Job]
    val running = Operation.joinUnspared(scope)
    try {
      return coroutineScope {
        val job = coroutineContext.job
        running.onStop({}) { stop -> job.cancel(CancellationException(stop.message)) }
        // A job with no work ends as soon as its parent is cancelled, while the block may not.
        val alarm = Job(job)
        alarm.invokeOnCompletion { cause -> if (cause != null) stop(scope, caller, cause) }
        try {
          async(ScopeElement(scope, job), CoroutineStart.UNDISPATCHED, block).await()
        } finally {
          alarm.complete()
        }
      }
    } finally {
      running.succeed()
    }
  }

  private fun stop(scope: CurfewScope, caller: Job?, cancellation: Throwable) {
    val failure = cancellation.cause
    if (failure != null && failure !is CancellationException && caller?.isActive != false) {
      blockEnd.completeExceptionally(failure) // first, so that it is the outcome
    }
    scope.cancel("the coroutine was cancelled")
  }

  /**
   * On `Dispatchers.Unconfined` the caller resumes inside the block's last step, where the scope is
   * still current. Its code must not run there, or the scope's stop would hit it.
   */
  private suspend fun leaveThread(): Unit = suspendCoroutineUninterceptedOrReturn { caller ->
    Dispatchers.Default.dispatch(EmptyCoroutineContext) { caller.intercepted().resume(Unit) }
    COROUTINE_SUSPENDED
  }
}
