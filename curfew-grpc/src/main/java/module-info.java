/** Client and server interceptors for gRPC. */
@SuppressWarnings("requires-transitive-automatic") // gRPC names its module in the manifest only
module dev.curfew.grpc {
  requires transitive dev.curfew;
  requires static transitive io.grpc; // the application brings its own version
  requires dev.curfew.http;
  requires static org.jspecify;

  exports dev.curfew.grpc;
}
