package dev.curfew.agent.internal;

import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.net.SocketAddress;
import java.net.SocketImpl;

/**
 * What the JDK's socket calls first in a read or a connect. Under a curfew, a hook makes that same
 * call again inside the guard. The guard does not apply inside itself, so the second call goes on
 * to the JDK's code.
 */
final class SocketHooks {
  /** A hook's answer when it has done nothing. No read returns it. */
  static final int NOT_GUARDED = -2;

  /** A hooked method of the socket. */
  enum Hook {
    READ("read", methodType(int.class, byte[].class, int.class, int.class)),
    CONNECT("connect", methodType(void.class, SocketAddress.class, int.class));

    private final String method;

    @SuppressWarnings("ImmutableEnumChecker") // it is immutable
    private final MethodType type;

    Hook(String method, MethodType type) {
      this.method = method;
      this.type = type;
    }

    /** The name of the socket's method, of its hook here, and of the field that holds the hook. */
    String method() {
      return method;
    }

    MethodType typeInSocket() {
      return type;
    }

    MethodType typeOfHook() {
      return type.insertParameterTypes(0, SocketImpl.class).changeReturnType(int.class);
    }
  }

  private final MethodHandle read;
  private final MethodHandle connect;
  private final MethodHandle isOpen;
  private final MethodHandle close;

  /** Fails unless the lookup's class is a socket of the shape that is expected. */
  SocketHooks(Lookup socket) throws ReflectiveOperationException {
    read = find(socket, Hook.READ.method, Hook.READ.type);
    connect = find(socket, Hook.CONNECT.method, Hook.CONNECT.type);
    isOpen = find(socket, "isOpen", methodType(boolean.class));
    close = find(socket, "close", methodType(void.class));
  }

  MethodHandle handle(Hook hook) throws ReflectiveOperationException {
    return MethodHandles.lookup().bind(this, hook.method, hook.typeOfHook());
  }

  int read(SocketImpl socket, byte[] into, int offset, int length) throws IOException {
    Guard guard = Guards.forThisThread();
    if (guard == null) {
      return NOT_GUARDED;
    }
    return guarded(guard, socket, () -> (int) read.invoke(socket, into, offset, length));
  }

  int connect(SocketImpl socket, SocketAddress remote, int timeout) throws IOException {
    Guard guard = Guards.forThisThread();
    if (guard == null) {
      return NOT_GUARDED;
    }
    return guarded(guard, socket, () -> (int) connect.invoke(socket, remote, timeout));
  }

  private int guarded(Guard guard, SocketImpl socket, Invocation call) throws IOException {
    Invocation open = () -> (boolean) isOpen.invoke(socket) ? 1 : 0;
    Invocation cut = () -> (int) close.invoke(socket);
    return open.run() == 0 ? NOT_GUARDED : guard.run(cut::run, call);
  }

  private static MethodHandle find(Lookup socket, String name, MethodType type)
      throws ReflectiveOperationException {
    return socket.findVirtual(socket.lookupClass(), name, type);
  }

  /** A call through a method handle, which is said to throw anything. A void one gives 0. */
  private interface Invocation extends Guard.SocketCall {
    int invoke() throws Throwable;

    @Override
    default int run() throws IOException {
      try {
        return invoke();
      } catch (IOException | RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new IOException(e);
      }
    }
  }
}
