package dev.curfew.agent.internal;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts the agent. The socket's code is changed last, once all that it will call is linked. */
public final class Installer {
  private static final int NEWEST_KNOWN_JDK = 25;

  private static boolean tried;
  private static volatile boolean succeeded;

  private Installer() {}

  /** It never throws, since that would end the JVM. A second call does nothing. */
  public static synchronized void install(Instrumentation instrumentation, int jdk) {
    if (tried) {
      return;
    }
    tried = true;
    try {
      findCurfew(instrumentation); // on any JDK, since the socket factory needs it too
      checkKnown(jdk);
      hookSockets(instrumentation);
      succeeded = true;
    } catch (Exception | LinkageError e) {
      Warning.print("it is off, so only CurfewSocketFactory's sockets are stopped", e);
    }
  }

  public static boolean hasSucceeded() {
    return succeeded;
  }

  private static void findCurfew(Instrumentation instrumentation) {
    Guard unused = Guards.forThisThread(); // initialises Guards, which a transformer should not
    instrumentation.addTransformer(new CurfewFinder());
    for (Class<?> loaded : instrumentation.getAllLoadedClasses()) { // by an earlier agent
      if (loaded.getName().equals("dev.curfew.Curfew")) {
        Guards.addLoader(loaded.getClassLoader());
      }
    }
  }

  private static void checkKnown(int jdk) {
    if (jdk > NEWEST_KNOWN_JDK) {
      throw new UnsupportedOperationException(
          "this is JDK " + jdk + ", and the agent knows 17 to " + NEWEST_KNOWN_JDK);
    }
    String legacy = System.getProperty("jdk.net.usePlainSocketImpl", "false");
    if (jdk == 17 && !legacy.equalsIgnoreCase("false")) {
      throw new UnsupportedOperationException("jdk.net.usePlainSocketImpl is set");
    }
  }

  private static void hookSockets(Instrumentation instrumentation)
      throws ReflectiveOperationException, UnmodifiableClassException {
    Class<?> socket = Class.forName("sun.nio.ch.NioSocketImpl", false, null);
    Lookup inside = lookupInside(socket, instrumentation);
    SocketHooks hooks = new SocketHooks(inside);
    Class<?> holder = inside.defineClass(SocketRewriter.holderClass());
    for (SocketHooks.Hook hook : SocketHooks.Hook.values()) {
      inside
          .findStaticVarHandle(holder, hook.method(), MethodHandle.class)
          .setVolatile(hooks.handle(hook));
    }
    // It stays, or the hooks would be lost when another agent retransforms the class.
    SocketRewriter rewriter = new SocketRewriter();
    instrumentation.addTransformer(rewriter, true);
    instrumentation.retransformClasses(socket);
    rewriter.checkRewritten();
  }

  private static Lookup lookupInside(Class<?> type, Instrumentation instrumentation)
      throws IllegalAccessException {
    Lookup own = (Lookup) ((Supplier<?>) CopyingLoader.newCopy("LookupSource", null)).get();
    Map<String, Set<Module>> opens =
        Map.of(type.getPackageName(), Set.of(own.lookupClass().getModule()));
    instrumentation.redefineModule(type.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
    return MethodHandles.privateLookupIn(type, own);
  }

  /** Changes no class. It only sees which loaders define Curfew. */
  private static final class CurfewFinder implements ClassFileTransformer {
    @Override
    public byte @Nullable [] transform(
        @Nullable ClassLoader loader,
        @Nullable String name,
        @Nullable Class<?> redefined,
        @Nullable ProtectionDomain domain,
        byte[] bytes) {
      if ("dev/curfew/Curfew".equals(name)) {
        Guards.addLoader(loader);
      }
      return null;
    }
  }
}
