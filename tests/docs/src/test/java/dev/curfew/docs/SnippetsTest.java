package dev.curfew.docs;

import static dev.curfew.docs.Pages.matches;
import static dev.curfew.docs.Pages.page;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Keeps the docs honest: their code is code that the build compiles, and their links lead
 * somewhere.
 */
class SnippetsTest {
  private static final String SNIPPET = "(?s)```(?:java|scala)\n(.*?)```";
  private static final String LINK = "]\\((?!https?:)([^)]+)";

  @Test
  void everySnippetIsInASourceFile() throws IOException {
    List<String> sources =
        Pages.files(".*/src/.*\\.(java|scala)").stream()
            .map(file -> code(Pages.read(file)))
            .toList();
    List<String> snippets = Pages.all().stream().flatMap(page -> matches(SNIPPET, page)).toList();

    assertThat(snippets).isNotEmpty();
    assertThat(snippets.stream().filter(snippet -> !isIn(sources, code(snippet))))
        .as("snippets that are in no source file")
        .isEmpty();
  }

  @Test
  void everyLinkLeadsToAFileAndToItsHeading() throws IOException {
    assertThat(matches(LINK, page("README.md"))).isNotEmpty();
    assertThat(Pages.all().stream().flatMap(SnippetsTest::brokenLinks)).isEmpty();
  }

  @Test
  void theChineseReadmeHasTheExampleTheXmlAndTheCommandsOfTheEnglishOne() {
    for (String regex : List.of("(?s)```(?:java|xml)\n(.*?)```", "(?m)^(\\./[^#\n]*\\w)")) {
      assertThat(matches(regex, page("README.zh-CN.md")))
          .containsAll(matches(regex, page("README.md")).toList());
    }
  }

  private static Stream<String> brokenLinks(Path page) {
    return matches(LINK, page)
        .filter(link -> !leadsSomewhere(page, link))
        .map(link -> page.getFileName() + ": " + link);
  }

  private static boolean leadsSomewhere(Path page, String link) {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
    return Files.exists(target)
        && (parts.length == 1
            || matches("(?m)^#+ (.*)", target)
                .map(SnippetsTest::anchor)
                .anyMatch(parts[1]::equals));
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("(?U)[^\\w -]", "").replace(' ', '-');
  }

  private static boolean isIn(List<String> sources, String snippet) {
    return sources.stream().anyMatch(source -> source.contains(snippet));
  }

  /** Without imports and white space, which a page may arrange as it likes. */
  private static String code(String text) {
    return text.replaceAll("(?m)^\\s*import .*$", "").replaceAll("\\s+", "");
  }
}
