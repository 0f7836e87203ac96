package dev.curfew.agent;

import dev.curfew.agent.internal.Installer;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/**
 * The Java agent. With {@code -javaagent:curfew-agent.jar}, a stop ends any read or connect of a
 * {@link java.net.Socket} that its scope's work is blocked in: it closes the socket, and the call
 * throws {@link java.net.SocketTimeoutException} with the stop as its cause.
 *
 * <p>It leaves alone writes, clean-up, threads outside any curfew, and the calls of Curfew's other
 * adapters. On a JDK that it does not know, it prints one warning and changes nothing.
 */
public final class CurfewAgent {
  private CurfewAgent() {}

  /** Called by the JVM. The agent has no options. */
  public static void premain(@Nullable String options, Instrumentation instrumentation) {
    Installer.install(instrumentation, Runtime.version().feature());
  }

  /** Whether this JVM's sockets are guarded. */
  public static boolean isActive() {
    return Installer.hasSucceeded();
  }
}
