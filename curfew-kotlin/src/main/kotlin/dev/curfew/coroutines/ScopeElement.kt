package dev.curfew.coroutines

import dev.curfew.Curfew
import dev.curfew.CurfewScope
import dev.curfew.Registration
import dev.curfew.spi.AdapterScope
import kotlin.coroutines.AbstractCoroutineContextElement
import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.jvm.internal.CoroutineStackFrame
import kotlinx.coroutines.ExperimentalCoroutinesApi
import kotlinx.coroutines.Job
import kotlinx.coroutines.ThreadContextElement

/** Makes a thread work for a scope whenever it runs a coroutine of the [owner]'s. */
internal class ScopeElement(private val scope: CurfewScope, private val owner: Job) :
  AbstractCoroutineContextElement(ScopeElement), ThreadContextElement<ArrayDeque<Registration>> {
  companion object Key : CoroutineContext.Key<ScopeElement>

  override fun updateThreadContext(context: CoroutineContext): ArrayDeque<Registration> {
    val entered = ArrayDeque<Registration>(2)
    if (isThreadBorrowed()) {
      entered += AdapterScope.holdInterrupts()
    }
    entered += scope.enter()
    if (isNonCancellable(context[Job])) {
      entered += AdapterScope.of(scope).spare(scope.runtime().cleanUpTime())
    }
    return entered
  }

  override fun restoreThreadContext(context: CoroutineContext, oldState: ArrayDeque<Registration>) {
    while (oldState.isNotEmpty()) {
      oldState.removeLast().close()
    }
  }

  /** Whether some other scope's work has resumed this coroutine, and must not stop it. */
  private fun isThreadBorrowed(): Boolean {
    val current = Curfew.current()
    return !current.isOutside && current !== scope && current !== scope.parent().orElse(null)
  }

  /**
   * `withContext(NonCancellable)` makes a job that has no parent, and that is a frame of its
   * caller's stack. The root of a `CoroutineScope` of its own has no parent either, but is no frame.
   */
  @OptIn(ExperimentalCoroutinesApi::class)
  private tailrec fun isNonCancellable(job: Job?): Boolean {
    if (job == null || job === owner) {
      return false
    }
    return isNonCancellable(job.parent ?: return job is CoroutineStackFrame)
  }
}
