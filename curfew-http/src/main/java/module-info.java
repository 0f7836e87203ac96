/** Deadline headers, and deadlines for the JDK's HTTP client. */
@SuppressWarnings("module") // the modules that it exports to are built after it
module dev.curfew.http {
  requires transitive dev.curfew;
  requires transitive java.net.http;
  requires static org.jspecify;

  exports dev.curfew.http;
  exports dev.curfew.http.internal to
      dev.curfew.apache,
      dev.curfew.grpc,
      dev.curfew.okhttp;
}
