package dev.curfew.spring.internal;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Reaches the few members of Spring and the containers that have no public way in. */
public final class Internals {
  private Internals() {}

  /** Throws an {@link IllegalStateException} if this version has no such field. */
  public static Field field(Class<?> type, String name) {
    Field field = ReflectionUtils.findField(type, name);
    if (field == null || !field.trySetAccessible()) {
      throw new IllegalStateException("Curfew cannot read " + type.getName() + "." + name);
    }
    return field;
  }

  /** Throws an {@link IllegalStateException} if this version has no such method. */
  public static Method method(Class<?> type, String name, Class<?>... parameters) {
    Method method = ReflectionUtils.findMethod(type, name, parameters);
    if (method == null || !method.trySetAccessible()) {
      throw new IllegalStateException("Curfew cannot call " + type.getName() + "." + name);
    }
    return method;
  }

  /** The value of a field, or null if this version has no such field. */
  public static @Nullable Object find(Object owner, String name) {
    Field field = ReflectionUtils.findField(owner.getClass(), name);
    return field != null && field.trySetAccessible() ? read(field, owner) : null;
  }

  public static @Nullable Object read(Field field, Object owner) {
    return ReflectionUtils.getField(field, owner);
  }
}
