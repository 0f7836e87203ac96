/** Deadlines for Apache HttpClient 5. */
// Apache ships only automatic modules, and the starter is built after this one.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic", "module"})
module dev.curfew.apache {
  requires transitive dev.curfew.http;
  // Static, since the starter brings this module to applications that have no Apache client.
  requires static transitive org.apache.httpcomponents.client5.httpclient5;
  requires static org.apache.httpcomponents.core5.httpcore5;
  requires static org.jspecify;

  exports dev.curfew.apache;
  exports dev.curfew.apache.internal to
      dev.curfew.spring;
}
