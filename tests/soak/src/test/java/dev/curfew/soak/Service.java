package dev.curfew.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.ContextCarrier;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * The application under test, in a JVM of its own. It answers a {@link Question} on each line of
 * its input, so that measuring it takes no socket, and shuts down when that input ends.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({Controller.class, Shapes.class, Steps.class, Store.class, Clients.class, Gauges.class})
class Service {
  /** Each is answered by lines of a number and its name, and then an empty line. */
  enum Question {
    PORT,
    EVENTS,
    IN_USE,
    HELD
  }

  public static void main(String[] args) {
    PrintStream answers = System.out;
    System.setOut(System.err);
    try (ConfigurableApplicationContext context = SpringApplication.run(Service.class, args)) {
      BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = questions.readLine(); line != null; line = questions.readLine()) {
        answer(Question.valueOf(line), context)
            .forEach((name, number) -> answers.println(number + " " + name));
        answers.println();
      }
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static Map<String, ? extends Number> answer(
      Question question, ConfigurableApplicationContext context) throws Exception {
    return switch (question) {
      case PORT ->
          Map.of(
              "port",
              context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
      case EVENTS -> context.getBean(Watch.class).tally.counts();
      case IN_USE -> context.getBean(Gauges.class).inUse();
      case HELD -> context.getBean(Gauges.class).held();
    };
  }

  @Bean
  Watch watch(@Value("${soak.journal}") String file, @Value("${soak.capacity}") int capacity)
      throws IOException {
    return new Watch(new Journal(Path.of(file), capacity));
  }

  @Bean
  ContextCarrier requestId() {
    return ContextCarrier.of(Watch.REQUEST);
  }
}
