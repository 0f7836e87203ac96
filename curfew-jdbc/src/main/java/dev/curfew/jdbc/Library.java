package dev.curfew.jdbc;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reflective access to drivers and pools, any of which may be absent. */
final class Library {
  private Library() {}

  /** A class, or null if this module cannot use it. */
  static @Nullable Class<?> find(String name) {
    try {
      Class<?> type = Class.forName(name, false, Library.class.getClassLoader());
      Library.class.getModule().addReads(type.getModule());
      return type;
    } catch (ClassNotFoundException | LinkageError absent) {
      return null;
    }
  }

  static boolean isPresent(String name) {
    return find(name) != null;
  }

  /** Calls a JDBC method, and throws what it throws. */
  static Object invoke(Method method, @Nullable Object target, @Nullable Object @Nullable ... args)
      throws SQLException {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw rethrow(e);
    } catch (IllegalAccessException e) {
      throw new SQLException("Curfew may not call " + method, e);
    }
  }

  /** Calls a method that takes no argument, of a type that this module is not compiled against. */
  static Object call(Object target, String type, String method)
      throws ReflectiveOperationException, SQLException {
    return invoke(Class.forName(type).getMethod(method), target);
  }

  /** A field that is not public, or null if it is not there or its module is not open to this. */
  static @Nullable Field field(Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      return field.trySetAccessible() ? field : null;
    } catch (NoSuchFieldException absent) {
      return null;
    }
  }

  /** Throws the cause of a wrapper if it is unchecked, and otherwise returns it to be thrown. */
  static SQLException rethrow(Exception wrapper) {
    Throwable cause = wrapper.getCause();
    if (cause instanceof RuntimeException unchecked) {
      throw unchecked;
    } else if (cause instanceof Error error) {
      throw error;
    }
    return cause instanceof SQLException error ? error : new SQLException(cause);
  }
}
