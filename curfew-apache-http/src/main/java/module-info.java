/** Deadlines for Apache HttpClient 5. */
// Apache ships only automatic modules, and the starter is built after this one.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic", "module"})
module dev.curfew.apache {
  requires transitive dev.curfew.http;
  requires transitive org.apache.httpcomponents.client5.httpclient5;
  requires org.apache.httpcomponents.core5.httpcore5;
  requires static org.jspecify;

  exports dev.curfew.apache;
  exports dev.curfew.apache.internal to
      dev.curfew.spring;
}
