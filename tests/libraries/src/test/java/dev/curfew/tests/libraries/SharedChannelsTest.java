package dev.curfew.tests.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.net.SocketAppender;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.spi.PreSerializationTransformer;
import dev.curfew.test.Gate;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.NIOFSDirectory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Code that writes through a channel that others share is not interrupted. */
class SharedChannelsTest extends LibraryFixture {
  @Test
  void aLuceneCommitFinishesAndTheIndexStaysOpen(@TempDir Path dir) throws IOException {
    try (Directory slowDisk =
            new FilterDirectory(new NIOFSDirectory(dir)) {
              @Override
              public void sync(Collection<String> names) throws IOException {
                slow.block();
                super.sync(names);
              }
            };
        IndexWriter index = new IndexWriter(slowDisk, new IndexWriterConfig())) {
      index.addDocument(new Document());

      assertThat(interruptsAtTheGate(index::commit)).isFalse();

      assertThat(index.isOpen()).isTrue();
      try (DirectoryReader committed = DirectoryReader.open(slowDisk)) {
        assertThat(committed.numDocs()).isOne();
      }
    }
  }

  @Test
  @SuppressWarnings("BanSerializableRead") // the test's own strings
  void logbackSendsAnEventThatWaitedForRoomAndTheNextWaitIsInterrupted() throws Exception {
    Gate network = Gate.cooperative();
    SocketAppender appender =
        new SocketAppender() {
          @Override
          public PreSerializationTransformer<ILoggingEvent> getPST() {
            network.block();
            return ILoggingEvent::getMessage;
          }
        };
    LoggerContext context = new LoggerContext();
    context.setMDCAdapter(new LogbackMDCAdapter());
    Logger log = context.getLogger("orders");
    try (ServerSocket collector = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      appender.setContext(context);
      appender.setRemoteHost(collector.getInetAddress().getHostAddress());
      appender.setPort(collector.getLocalPort());
      appender.setQueueSize(1);
      appender.setEventDelayLimit(ch.qos.logback.core.util.Duration.buildByHours(1));
      appender.start();
      log.addAppender(appender);
      log.warn("being sent");
      network.awaitArrivals(1);
      log.warn("queued");
      Job job =
          start(
                  () -> {
                    log.warn("waiting for room");
                    slow.pass();
                  })
              .blockedIn("LinkedBlockingDeque.offer");

      stop();
      network.open();

      job.endsTimedOut();
      try (Socket socket = collector.accept()) {
        socket.setSoTimeout(20_000);
        ObjectInputStream in = new ObjectInputStream(socket.getInputStream());
        assertThat(List.of(in.readObject(), in.readObject(), in.readObject()))
            .containsExactly("being sent", "queued", "waiting for room");
      }
    } finally {
      appender.stop();
    }
  }

  @Test
  void aLog4jAppenderIsNotInterrupted() {
    AbstractAppender appender =
        new AbstractAppender("slow", null, null, false, Property.EMPTY_ARRAY) {
          @Override
          public void append(LogEvent event) {
            slow.block();
          }
        };
    appender.start();
    try (var context = new org.apache.logging.log4j.core.LoggerContext("test")) {
      var log = context.getLogger("orders");
      log.addAppender(appender);
      log.setAdditive(false);

      assertThat(interruptsAtTheGate(() -> log.error("out of stock"))).isFalse();
    }
  }
}
