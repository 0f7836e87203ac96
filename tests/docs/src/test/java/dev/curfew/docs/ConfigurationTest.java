package dev.curfew.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import dev.curfew.CurfewRuntime;
import dev.curfew.Hedge;
import dev.curfew.Retry;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds docs/configuration.md to the code. */
class ConfigurationTest {
  private static final Path PAGE = Pages.page("docs/configuration.md");
  private static final Path METADATA =
      Pages.page(
          "curfew-spring-boot-starter/target/classes/META-INF/spring-configuration-metadata.json");

  @Test
  void everySettingInCodeHasARow() {
    Stream<String> settings =
        Stream.of(Curfew.class, Retry.class, Hedge.class, CurfewRuntime.Builder.class)
            .flatMap(type -> Stream.of(type.getMethods()).filter(m -> m.getReturnType() == type))
            .map(Method::getName);
    String firstColumn = Pages.matches("(?m)^\\|([^|]*)", PAGE).collect(joining());

    assertThat(settings)
        .isNotEmpty()
        .allSatisfy(name -> assertThat(firstColumn).containsPattern("[`.]" + name + "[`(]"));
  }

  @Test
  void theSpringPropertiesAndTheirDefaultsAreTheStarters() {
    Stream<String> actual =
        JsonMapper.shared()
            .readTree(METADATA)
            .get("properties")
            .valueStream()
            .filter(property -> property.get("name").asString().startsWith("curfew."))
            .filter(property -> !property.get("type").asString().startsWith("java.util.Map"))
            .map(property -> "`" + property.get("name").asString() + "` | " + defaultOf(property));

    assertThat(Pages.matches("(?m)^\\| (`curfew\\.[a-z.-]+` \\| [^|]*) \\|", PAGE))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(actual.toList());
  }

  private static String defaultOf(JsonNode property) {
    JsonNode value = property.get("defaultValue");
    // A set's default is written "[GET, HEAD]" in the metadata, and GET,HEAD in a properties file.
    return value == null ? "none" : "`" + value.toString().replaceAll("[\\[\\]\" ]", "") + "`";
  }
}
