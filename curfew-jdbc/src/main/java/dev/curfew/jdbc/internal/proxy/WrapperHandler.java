package dev.curfew.jdbc.internal.proxy;

import dev.curfew.jdbc.internal.base.Reflection;
import dev.curfew.jdbc.internal.base.SqlCall;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** What the proxies for connections, statements and metadata share: identity and unwrapping. */
abstract class WrapperHandler implements InvocationHandler {
  private final Wrapper target;

  WrapperHandler(Wrapper target) {
    this.target = target;
  }

  static <T> T unwrap(Object wrapper, Wrapper target, Class<T> type) throws SQLException {
    if (type.isInstance(wrapper)) {
      return type.cast(wrapper);
    }
    return type.isInstance(target) ? type.cast(target) : target.unwrap(type);
  }

  static boolean isWrapperFor(Object wrapper, Wrapper target, Class<?> type) throws SQLException {
    return type.isInstance(wrapper) || type.isInstance(target) || target.isWrapperFor(type);
  }

  final Object newProxy(Class<?>... types) {
    return Proxy.newProxyInstance(WrapperHandler.class.getClassLoader(), types, this);
  }

  @Override
  public final @Nullable Object invoke(Object proxy, Method method, Object[] args)
      throws SQLException {
    return switch (method.getName()) {
      case "equals" -> proxy == args[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> target.toString();
      case "unwrap" -> {
        Object inner = unwrap(proxy, target, (Class<?>) args[0]);
        if (inner != proxy) {
          onUnwrap();
        }
        yield inner;
      }
      case "isWrapperFor" -> isWrapperFor(proxy, target, (Class<?>) args[0]);
      default -> handle(method, args, () -> Reflection.invoke(method, target, args));
    };
  }

  /** The application now has an object of the driver's or the pool's own. */
  void onUnwrap() throws SQLException {}

  /** Handles a JDBC method. {@code forward} makes the same call on the wrapped object. */
  abstract @Nullable Object handle(Method method, Object[] args, SqlCall<Object> forward)
      throws SQLException;
}
