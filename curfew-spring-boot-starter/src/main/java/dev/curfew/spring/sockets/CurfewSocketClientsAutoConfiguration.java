package dev.curfew.spring.sockets;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** Names, in one line, the clients on the class path whose calls go on after a stop. */
@AutoConfiguration(after = CurfewAutoConfiguration.class)
@ConditionalOnBean(Coverage.class)
public final class CurfewSocketClientsAutoConfiguration {
  /** {@code evenWithAgent} is what the agent does not stop, or null. */
  private record Client(
      String name, String type, boolean readsOnCaller, @Nullable String evenWithAgent) {}

  private static final List<Client> CLIENTS =
      List.of(
          new Client("Feign", "feign.Client", true, null),
          new Client("Jedis", "redis.clients.jedis.Jedis", true, null),
          new Client("the AWS SDK", "software.amazon.awssdk.core.SdkClient", true, null),
          new Client("MongoDB", "com.mongodb.client.MongoClient", true, "a write goes on"),
          new Client("Lettuce", "io.lettuce.core.RedisClient", false, "a command goes on"),
          new Client(
              "Kafka",
              "org.apache.kafka.clients.producer.KafkaProducer",
              false,
              "a record may still be written"));

  CurfewSocketClientsAutoConfiguration() {}

  @Bean
  SmartInitializingSingleton curfewSocketClients(Coverage coverage, ApplicationContext context) {
    return () -> report(coverage, context.getClassLoader());
  }

  private static void report(Coverage coverage, @Nullable ClassLoader loader) {
    boolean agent = isAgentActive();
    if (agent) {
      coverage.covered("Blocking sockets", "the agent closes one that stopped work waits on");
    }
    List<String> needAgent = new ArrayList<>();
    List<String> gaps = new ArrayList<>();
    for (Client client : CLIENTS) {
      if (!ClassUtils.isPresent(client.type(), loader)) {
        continue;
      }
      if (client.readsOnCaller() && !agent) {
        needAgent.add(client.name());
      } else if (client.evenWithAgent() != null) {
        gaps.add("With " + client.name() + ", " + client.evenWithAgent() + " after a stop.");
      }
    }
    if (!needAgent.isEmpty()) {
      String names = String.join(", ", needAgent);
      gaps.add(0, "A stop does not reach " + names + "; add -javaagent:curfew-agent.jar.");
    }
    if (!gaps.isEmpty()) {
      coverage.notCovered("Other clients", String.join(" ", gaps));
    }
  }

  /** The agent is in the system loader, and is no dependency of the starter's. */
  private static boolean isAgentActive() {
    try {
      ClassLoader system = ClassLoader.getSystemClassLoader();
      Class<?> agent = system.loadClass("dev.curfew.agent.CurfewAgent");
      return (Boolean) agent.getMethod("isActive").invoke(null);
    } catch (ReflectiveOperationException absent) {
      return false;
    }
  }
}
