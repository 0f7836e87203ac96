package dev.curfew.agent.internal;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Defines its own copy of one class of this package, and of the classes nested in it. */
final class CopyingLoader extends ClassLoader {
  private static final String PACKAGE = CopyingLoader.class.getPackageName();

  private final String copied;

  private CopyingLoader(String copied, @Nullable ClassLoader parent) {
    super("curfew-agent", parent);
    this.copied = copied;
    CopyingLoader.class.getModule().addExports(PACKAGE, getUnnamedModule());
  }

  /** An instance of a copy that sees the rest of this package, and the classes of the parent. */
  static Object newCopy(String simpleName, @Nullable ClassLoader parent) {
    String name = PACKAGE.concat(".").concat(simpleName);
    try {
      return new CopyingLoader(name, parent).loadClass(name).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot load " + name, e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.startsWith(copied)) {
      return copy(name);
    } else if (name.startsWith(PACKAGE)) {
      return Class.forName(name);
    }
    return super.loadClass(name, resolve);
  }

  private synchronized Class<?> copy(String name) throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    String file = name.replace('.', '/').concat(".class");
    try (InputStream in = CopyingLoader.class.getModule().getResourceAsStream(file)) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = in.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
