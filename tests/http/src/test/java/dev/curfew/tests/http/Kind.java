package dev.curfew.tests.http;

import dev.curfew.http.Propagation;

/** The clients, each way that they can be called. */
enum Kind {
  JDK,
  JDK_ASYNC,
  OKHTTP,
  OKHTTP_ASYNC,
  APACHE,
  APACHE_ASYNC,
  APACHE_HTTP2;

  Client create(Wire wire, Propagation propagation) {
    return switch (this) {
      case JDK, JDK_ASYNC -> new JdkClient(isAsync(), wire, propagation);
      case OKHTTP, OKHTTP_ASYNC -> new OkClient(isAsync(), propagation);
      case APACHE -> ApacheClient.blocking(propagation);
      case APACHE_ASYNC -> ApacheClient.async(propagation);
      case APACHE_HTTP2 -> ApacheClient.http2(propagation);
    };
  }

  boolean speaks(Wire wire) {
    return wire == Wire.HTTP2_TLS ? this != APACHE : this != APACHE_HTTP2;
  }

  boolean isAsync() {
    return this != JDK && this != OKHTTP && this != APACHE;
  }

  boolean hasQueue() {
    return this == OKHTTP_ASYNC || this == APACHE || this == APACHE_ASYNC;
  }
}
