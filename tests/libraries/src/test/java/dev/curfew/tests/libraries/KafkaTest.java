package dev.curfew.tests.libraries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.test.FreezingProxy;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An interrupted commit would leave a shared producer unable to begin or abort a transaction. */
class KafkaTest extends LibraryFixture {
  @TempDir Path dir;

  @Test
  void aCommitInFlightFinishesAndTheProducerStaysUsable() throws Exception {
    int port = freePort();
    try (FreezingProxy link = FreezingProxy.to(port);
        AutoCloseable ignored = startBroker(port, link.port());
        Producer<String, String> producer =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", "127.0.0.1:" + link.port(), "transactional.id", "shop"),
                new StringSerializer(),
                new StringSerializer())) {
      producer.initTransactions();
      publish(producer);
      link.freeze();
      Job job = start(() -> publish(producer)).blockedIn("TransactionalRequestResult.await");

      stop();
      link.thaw();

      job.endsUnharmed();
      publish(producer);
      assertThat(events).containsExactly("committed", "committed", "committed");
    }
  }

  private void publish(Producer<String, String> producer) {
    producer.beginTransaction();
    producer.send(new ProducerRecord<>("orders", "placed"));
    producer.commitTransaction();
    events.add("committed");
  }

  private AutoCloseable startBroker(int port, int advertisedPort) throws IOException {
    String controller = "127.0.0.1:" + freePort();
    Properties settings = new Properties();
    settings.put("node.id", "1");
    settings.put("process.roles", "broker,controller");
    settings.put("listeners", "PLAINTEXT://127.0.0.1:" + port + ",CONTROLLER://" + controller);
    settings.put("advertised.listeners", "PLAINTEXT://127.0.0.1:" + advertisedPort);
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put("controlled.shutdown.enable", "false");
    settings.put("log.dirs", dir.resolve("log").toString());
    settings.put("log.cleaner.dedupe.buffer.size", "2097152");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    Path file = dir.resolve("broker.properties");
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.store(out, null);
    }
    String[] format = {"format", "--config=" + file, "--cluster-id=" + Uuid.randomUuid()};
    assertThat(
            StorageTool.execute(
                format, new PrintStream(OutputStream.nullOutputStream(), false, UTF_8)))
        .isZero();
    KafkaRaftServer broker = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
    broker.startup();
    return () -> {
      broker.shutdown();
      broker.awaitShutdown();
    };
  }
}
