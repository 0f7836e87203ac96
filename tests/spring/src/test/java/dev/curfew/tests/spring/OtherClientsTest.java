package dev.curfew.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.spring.Coverage;
import dev.curfew.spring.CurfewAutoConfiguration;
import dev.curfew.spring.sockets.CurfewSocketClientsAutoConfiguration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.Opcodes;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** Only a class's presence counts, so empty ones stand for the clients. */
class OtherClientsTest {
  @Test
  void oneFindingNamesEveryClientThatAStopDoesNotReach() {
    assertThat(
            findingsWith(
                "feign.Client", "redis.clients.jedis.Jedis", "io.lettuce.core.RedisClient"))
        .containsExactly(
            "A stop does not reach Feign, Jedis; add -javaagent:curfew-agent.jar."
                + " With Lettuce, a command goes on after a stop.");
  }

  @Test
  void withNoSuchClientThereIsNone() {
    assertThat(findingsWith()).isEmpty();
  }

  private static List<String> findingsWith(String... types) {
    try (var context = new AnnotationConfigApplicationContext()) {
      context.setClassLoader(new EmptyClasses(List.of(types)));
      context.register(CurfewAutoConfiguration.class, CurfewSocketClientsAutoConfiguration.class);
      context.refresh();
      return context.getBean(Coverage.class).findings().stream()
          .filter(finding -> finding.subject().equals("Other clients") && !finding.covered())
          .map(Coverage.Finding::detail)
          .toList();
    }
  }

  private static final class EmptyClasses extends ClassLoader {
    EmptyClasses(List<String> names) {
      super(OtherClientsTest.class.getClassLoader());
      for (String name : names) {
        ClassWriter type = new ClassWriter(0);
        type.visit(Opcodes.V17, 0, name.replace('.', '/'), null, "java/lang/Object", null);
        byte[] bytes = type.toByteArray();
        defineClass(name, bytes, 0, bytes.length);
      }
    }
  }
}
