package dev.curfew.jdbc.internal.base;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reflective access to drivers and pools, any of which may be absent. */
public final class Reflection {
  private Reflection() {}

  public static Class<?> type(String name) throws ClassNotFoundException {
    Class<?> type = Class.forName(name, false, Reflection.class.getClassLoader());
    Reflection.class.getModule().addReads(type.getModule());
    return type;
  }

  public static boolean isPresent(String type) {
    try {
      type(type);
      return true;
    } catch (ClassNotFoundException | LinkageError absent) {
      return false;
    }
  }

  /** Checks now that methods with no parameters exist, so that no stop finds them missing. */
  public static void require(Class<?> type, String... methods) throws NoSuchMethodException {
    for (String method : methods) {
      var unused = type.getMethod(method);
    }
  }

  /** A field that is not public, or null if it is not there or its module is not open to this. */
  public static @Nullable Field field(Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      return field.trySetAccessible() ? field : null;
    } catch (NoSuchFieldException absent) {
      return null;
    }
  }

  /** Reads a field that {@link #field} gave. */
  public static @Nullable Object read(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new LinkageError(field + " was made accessible", e);
    }
  }

  /** Calls a method, and throws what it throws. */
  public static Object invoke(
      Method method, @Nullable Object target, @Nullable Object @Nullable ... args)
      throws SQLException {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw rethrow(e);
    } catch (IllegalAccessException e) {
      throw new SQLException("Curfew may not call " + method, e);
    }
  }

  /** Calls a constructor, and throws what it throws. */
  public static <T> T create(Constructor<T> constructor, @Nullable Object... args)
      throws SQLException {
    try {
      return constructor.newInstance(args);
    } catch (InvocationTargetException e) {
      throw rethrow(e);
    } catch (ReflectiveOperationException e) {
      throw new SQLException("Curfew may not call " + constructor, e);
    }
  }

  /** Throws the cause of a wrapper if it is unchecked, and otherwise returns it to be thrown. */
  public static SQLException rethrow(Exception wrapper) {
    Throwable cause = wrapper.getCause();
    if (cause instanceof RuntimeException unchecked) {
      throw unchecked;
    } else if (cause instanceof Error error) {
      throw error;
    }
    return cause instanceof SQLException error ? error : new SQLException(cause);
  }
}
