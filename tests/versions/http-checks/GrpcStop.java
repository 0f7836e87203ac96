import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.Task;
import dev.curfew.grpc.CurfewGrpc;
import dev.curfew.test.Gate;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;

public final class GrpcStop implements MethodDescriptor.Marshaller<String> {
  private static final Gate STALL = Gate.cooperative();
  private static final MethodDescriptor<String, String> ECHO =
      MethodDescriptor.newBuilder(new GrpcStop(), new GrpcStop())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Check/Echo")
          .build();

  public static void main(String[] args) {
    Checks.run(
        () -> {
          InetAddress loopback = InetAddress.getLoopbackAddress();
          var service = ServerServiceDefinition.builder("Check");
          service.addMethod(ECHO, ServerCalls.asyncUnaryCall(GrpcStop::echo));
          Server server =
              NettyServerBuilder.forAddress(new InetSocketAddress(loopback, 0))
                  .addService(service.build())
                  .intercept(CurfewGrpc.serverInterceptor())
                  .build()
                  .start();
          Channel channel =
              NettyChannelBuilder.forAddress(new InetSocketAddress(loopback, server.getPort()))
                  .usePlaintext()
                  .intercept(CurfewGrpc.clientInterceptor())
                  .build();

          CompletableFuture<String> cleanUp = new CompletableFuture<>();
          Task<String> task =
              Checks.CALL.fork(
                  () -> {
                    try {
                      return ask(channel, "stall");
                    } finally {
                      cleanUp.complete(Thread.interrupted() + " " + ask(channel, "unlock"));
                    }
                  });
          STALL.awaitArrivals(1);
          Checks.stop(task);
          STALL.awaitInterrupts(1);
          Checks.expect("the flag, and the clean-up's call", "false unlock", cleanUp.getNow("none"));
        });
  }

  private static String ask(Channel channel, String request) {
    return ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, request);
  }

  private static void echo(String request, StreamObserver<String> replies) {
    if (request.equals("stall")) {
      STALL.block();
    }
    replies.onNext(request);
    replies.onCompleted();
  }

  @Override
  public InputStream stream(String value) {
    return new ByteArrayInputStream(value.getBytes(UTF_8));
  }

  @Override
  public String parse(InputStream stream) {
    return new Scanner(stream, UTF_8).next();
  }
}
