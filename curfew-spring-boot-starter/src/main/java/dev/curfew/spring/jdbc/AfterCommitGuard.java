package dev.curfew.spring.jdbc;

import dev.curfew.Registration;
import dev.curfew.spi.AdapterScope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Lets what follows a successful commit run to its end: synchronizations and after-commit listeners
 * count as clean-up. It begins only after the commit, since JPA's commit also flushes, and a stop
 * must still cancel those statements.
 */
final class AfterCommitGuard implements BeanPostProcessor, TransactionExecutionListener {
  private final Duration bound;

  AfterCommitGuard(Duration bound) {
    this.bound = bound;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof AbstractPlatformTransactionManager manager) {
      List<TransactionExecutionListener> listeners =
          new ArrayList<>(manager.getTransactionExecutionListeners());
      listeners.add(this);
      manager.setTransactionExecutionListeners(listeners);
    }
    return bean;
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    if (transaction.isNewTransaction()
        && TransactionSynchronizationManager.isSynchronizationActive()
        && !AdapterScope.current().isOutside()) {
      TransactionSynchronizationManager.registerSynchronization(new First(transaction));
    }
  }

  /** Spring calls this after the last synchronization, whatever they threw. */
  @Override
  public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
    if (TransactionSynchronizationManager.unbindResourceIfPossible(transaction)
        instanceof Registration spared) {
      spared.close();
    }
  }

  private final class First implements TransactionSynchronization, PriorityOrdered {
    private final TransactionExecution transaction;

    First(TransactionExecution transaction) {
      this.transaction = transaction;
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    @Override
    public void afterCommit() {
      TransactionSynchronizationManager.bindResource(
          transaction, AdapterScope.current().spare(bound));
    }
  }
}
