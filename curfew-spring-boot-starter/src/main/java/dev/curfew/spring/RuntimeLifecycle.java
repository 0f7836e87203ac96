package dev.curfew.spring;

import dev.curfew.CurfewRuntime;
import dev.curfew.Registration;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Makes the runtime global, and closes it between the web server's graceful period and its stop.
 * Requests that are still running are thus stopped while their pools and clients still work.
 *
 * <p>A runtime that a child context only inherits is left to the context that it belongs to.
 */
final class RuntimeLifecycle
    implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, AutoCloseable {
  /** Boot's graceful period is at 1024 below the default, and the server stops at 2048 below. */
  private static final int PHASE = DEFAULT_PHASE - 1536;

  private final CurfewRuntime runtime;
  private final ApplicationContext context;
  private final @Nullable Registration global;
  private volatile boolean running;
  private volatile boolean closing;

  RuntimeLifecycle(CurfewRuntime runtime, ApplicationContext context) {
    this.runtime = runtime;
    this.context = context;
    boolean inherited = context.getBeanNamesForType(CurfewRuntime.class, true, false).length == 0;
    this.global = inherited ? null : runtime.makeGlobal();
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (event.getApplicationContext() == context) {
      closing = true;
    }
  }

  @Override
  public void start() {
    running = true;
  }

  /** A context that is only paused, as between tests, will start again. A runtime cannot. */
  @Override
  public void stop() {
    running = false;
    if (closing && global != null) {
      runtime.close();
    }
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }

  @Override
  public void close() {
    if (global != null) {
      global.close();
    }
  }
}
