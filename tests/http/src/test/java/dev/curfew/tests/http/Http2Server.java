package dev.curfew.tests.http;

import static dev.curfew.test.StallingServer.BODY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.test.StallingServer.Reply;
import dev.curfew.test.StallingServer.Request;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2PingFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2PingFrame;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** The stalling server's replies over HTTP/2 with TLS, on one Netty thread. */
final class Http2Server implements Server {
  private static final String REDIRECT = "/redirect?to=";

  private final SSLContext tls = Tls.CERTIFICATES.sslContext();
  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private final Set<Stream> unanswered = ConcurrentHashMap.newKeySet();
  private final Set<Nudger> connections = ConcurrentHashMap.newKeySet();
  private final AtomicInteger accepted = new AtomicInteger();
  private final AtomicInteger open = new AtomicInteger();
  private final AtomicInteger hangUps = new AtomicInteger();
  private final AtomicBoolean nudging = new AtomicBoolean();
  private final Channel listener;

  Http2Server() {
    this(Integer.MAX_VALUE);
  }

  /** A client must keep any streams above this number waiting. */
  Http2Server(int mostStreams) {
    listener =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(new Connections(mostStreams))
            .bind("127.0.0.1", 0)
            .syncUninterruptibly()
            .channel();
  }

  @Override
  public URI uri(Reply reply) {
    return uri("/" + reply);
  }

  @Override
  public URI redirectTo(URI target) {
    return uri(REDIRECT + URLEncoder.encode(target.toString(), UTF_8));
  }

  @Override
  public void resume() {
    loop.execute(() -> unanswered.forEach(Stream::finish));
  }

  /**
   * Apache forgets a stream one second after it has reset it, and drops the whole connection if a
   * frame then comes on that stream. A pause of either side can put that second between two frames.
   * So a nudge waits for the answer to a ping, which comes behind the reset for any earlier frame.
   */
  @Override
  public void nudge() {
    if (nudging.compareAndSet(false, true)) {
      loop.execute(
          () -> {
            connections.forEach(Nudger::ping);
            nudging.set(false);
          });
    }
  }

  @Override
  public List<Request> requests() {
    return requests;
  }

  @Override
  public int connectionsAccepted() {
    return accepted.get();
  }

  @Override
  public int connectionsOpen() {
    return open.get();
  }

  @Override
  public int unanswered() {
    return unanswered.size();
  }

  @Override
  public int hangUps() {
    return hangUps.get();
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 0, MILLISECONDS).syncUninterruptibly();
  }

  private URI uri(String path) {
    int port = ((InetSocketAddress) listener.localAddress()).getPort();
    return URI.create("https://127.0.0.1:" + port + path);
  }

  private final class Connections extends ChannelInitializer<Channel> {
    private final int mostStreams;

    Connections(int mostStreams) {
      this.mostStreams = mostStreams;
    }

    @Override
    protected void initChannel(Channel connection) {
      accepted.incrementAndGet();
      open.incrementAndGet();
      connection.closeFuture().addListener(closed -> open.decrementAndGet());
      SSLEngine engine = tls.createSSLEngine();
      engine.setUseClientMode(false);
      engine.setHandshakeApplicationProtocolSelector((ignored, offered) -> "h2");
      connection
          .pipeline()
          .addLast(
              new SslHandler(engine),
              Http2FrameCodecBuilder.forServer()
                  .initialSettings(
                      Http2Settings.defaultSettings().maxConcurrentStreams(mostStreams))
                  .decoderEnforceMaxRstFramesPerWindow(0, 0)
                  .encoderEnforceMaxRstFramesPerWindow(0, 0)
                  .gracefulShutdownTimeoutMillis(0)
                  .build(),
              new Http2MultiplexHandler(
                  new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel stream) {
                      stream.pipeline().addLast(new Stream(stream));
                    }
                  }),
              new Nudger(connection));
    }
  }

  private final class Nudger extends SimpleChannelInboundHandler<Http2PingFrame> {
    private final Channel connection;

    /** The streams that were open at the ping under way, or null if there is none. */
    private List<Stream> due;

    Nudger(Channel connection) {
      this.connection = connection;
      connections.add(this);
      connection.closeFuture().addListener(closed -> connections.remove(this));
    }

    void ping() {
      List<Stream> open =
          unanswered.stream().filter(stream -> stream.channel.parent() == connection).toList();
      if (due == null && !open.isEmpty()) {
        due = open;
        connection.writeAndFlush(new DefaultHttp2PingFrame(0));
      }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Http2PingFrame ping) {
      if (ping.ack() && due != null) {
        due.stream().filter(unanswered::contains).forEach(stream -> stream.send("x"));
        due = null;
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      // Clients hang up on purpose here, and the codec closes what must be closed.
    }
  }

  private final class Stream extends SimpleChannelInboundHandler<Http2HeadersFrame> {
    private final Channel channel;
    private boolean headersSent;
    private String rest = BODY;

    Stream(Channel channel) {
      this.channel = channel;
      channel.parent().closeFuture().addListener(closed -> onHangUp());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Http2HeadersFrame frame) {
      Map<String, List<String>> headers = new HashMap<>();
      frame.headers().forEach(h -> headers.put("" + h.getKey(), List.of("" + h.getValue())));
      String path = frame.headers().path().toString();
      unanswered.add(this);
      requests.add(new Request(frame.headers().method().toString(), path, headers));
      if (path.startsWith(REDIRECT)) {
        String target = URLDecoder.decode(path.substring(REDIRECT.length()), UTF_8);
        answer(new DefaultHttp2Headers().status("307").set("location", target));
        return;
      }
      switch (Reply.valueOf(path.substring(1))) {
        case OK -> finish();
        case RETRY_LATER ->
            answer(new DefaultHttp2Headers().status("503").set("retry-after", "3600"));
        case STALL_IN_UPLOAD -> channel.config().setAutoRead(false);
        case STALL_BEFORE_HEADERS, DRIP_HEADERS -> {}
        case STALL_IN_BODY, STALL_IN_UNFRAMED_BODY -> {
          send(BODY.substring(0, 1));
          rest = BODY.substring(1);
        }
        case DRIP_BODY -> repeat("x", 20);
        case ENDLESS_BODY -> repeat("x".repeat(8192), 1);
        case ECHO, RESET_IN_BODY -> throw new UnsupportedOperationException(path);
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof Http2ResetFrame) {
        onHangUp();
      }
    }

    private void onHangUp() {
      if (unanswered.remove(this)) {
        hangUps.incrementAndGet();
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
    }

    void send(String text) {
      write(text, false);
    }

    void finish() {
      channel.config().setAutoRead(true);
      if (channel.isActive() && unanswered.remove(this)) {
        write(rest, true);
      }
    }

    private void answer(Http2Headers headers) {
      unanswered.remove(this);
      channel.writeAndFlush(new DefaultHttp2HeadersFrame(headers, true));
    }

    private void repeat(String text, int millis) {
      if (unanswered.contains(this)) {
        send(text);
        loop.schedule(() -> repeat(text, millis), millis, MILLISECONDS);
      }
    }

    private void write(String text, boolean last) {
      if (!headersSent) {
        headersSent = true;
        channel.write(new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status("200")));
      }
      channel.writeAndFlush(new DefaultHttp2DataFrame(Unpooled.copiedBuffer(text, UTF_8), last));
    }
  }
}
