package dev.curfew.tests.agent;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.agent.CurfewAgent;
import dev.curfew.agent.CurfewSocketFactory;
import dev.curfew.agent.internal.Installer;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import javax.net.SocketFactory;

/** What {@link LaunchTest} runs in JVMs of their own. */
final class Programs {
  private Programs() {}

  /** Says for a plain socket, and for the factory's, what ended a read in a stopped scope. */
  public static final class Application {
    public static void main(String[] args) throws IOException {
      try (CurfewRuntime runtime = CurfewRuntime.builder().build()) {
        Curfew call = Curfew.of("call", Duration.ofMinutes(1)).withRuntime(runtime);
        System.out.println(
            read(call, SocketFactory.getDefault()) + " " + read(call, new CurfewSocketFactory()));
      }
    }

    private static String read(Curfew call, SocketFactory factory) throws IOException {
      try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          Socket socket =
              factory.createSocket(listener.getInetAddress(), listener.getLocalPort())) {
        socket.setSoTimeout(1);
        String[] ending = {"nothing"};
        call.attempt(
            () -> {
              Curfew.current().cancel("enough");
              try {
                return socket.getInputStream().read();
              } catch (SocketTimeoutException e) {
                ending[0] = e.getCause() == null ? "unstopped" : "stopped";
                return 0;
              }
            });
        return ending[0];
      }
    }
  }

  /** Deploys the application twice, each time with a Curfew of its own, and drops it again. */
  public static final class Container {
    public static void main(String[] args) throws Exception {
      URL[] path = new URL[args.length];
      for (int i = 0; i < args.length; i++) {
        path[i] = Path.of(args[i]).toUri().toURL();
      }
      WeakReference<ClassLoader> first = deploy(path);
      deploy(path); // a redeployment, which replaces the first in the caches of JDK 17
      while (!first.refersTo(null)) {
        System.gc();
      }
      System.out.println("unloaded");
    }

    private static WeakReference<ClassLoader> deploy(URL[] path) throws Exception {
      try (URLClassLoader loader = new ApplicationLoader(path)) {
        loader
            .loadClass(Programs.class.getName() + "$Application")
            .getMethod("main", String[].class)
            .invoke(null, (Object) new String[0]);
        return new WeakReference<>(loader);
      }
    }
  }

  /** It asks its parent first, as Boot's does, except for the application's own class. */
  private static final class ApplicationLoader extends URLClassLoader {
    ApplicationLoader(URL[] path) {
      super(path);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      boolean own = name.endsWith("$Application") && findLoadedClass(name) == null;
      return own ? findClass(name) : super.loadClass(name, resolve);
    }
  }

  /** Has the socket's class built again from its original bytes, as monitoring agents do. */
  public static final class OtherAgent {
    public static void premain(String options, Instrumentation instrumentation) throws Exception {
      instrumentation.retransformClasses(Class.forName("sun.nio.ch.NioSocketImpl"));
      System.out.println(Curfew.current());
    }
  }

  public static final class AgentOnFutureJdk {
    public static void premain(String options, Instrumentation instrumentation) {
      Installer.install(instrumentation, 99);
    }
  }

  public static final class Inspector {
    public static void main(String[] args) {
      boolean open = Socket.class.getModule().isOpen("sun.nio.ch", Inspector.class.getModule());
      System.out.println("active " + CurfewAgent.isActive() + ", internals open " + open);
    }
  }
}
