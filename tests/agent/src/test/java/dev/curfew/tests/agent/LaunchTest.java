package dev.curfew.tests.agent;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.Curfew;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The built jar in new JVMs. All that they print is compared, so no warning goes unseen. */
class LaunchTest {
  private static final String JAR = System.getProperty("agent.jar");
  private static final String AGENT = "-javaagent:" + JAR;
  private static final String CORE = placeOf(Curfew.class);
  private static final String PROGRAMS = placeOf(Programs.class);
  private static final String ALL = String.join(File.pathSeparator, PROGRAMS, CORE, JAR);
  private static final String APPLICATION = Programs.Application.class.getName();

  @TempDir private Path folder;

  @Test
  void withoutTheFlagOnlyTheFactorysSocketsStop() throws Exception {
    assertThat(java("-cp", ALL, APPLICATION)).containsExactly("unstopped stopped");
  }

  @Test
  void itFindsCurfewInApplicationsLoadersAndLetsThemBeUnloaded() throws Exception {
    String clearCaches = "-XX:SoftRefLRUPolicyMSPerMB=0"; // the JDK's own hold classes softly

    assertThat(
            java(
                clearCaches,
                AGENT,
                "-cp",
                PROGRAMS,
                Programs.Container.class.getName(),
                PROGRAMS,
                CORE,
                JAR))
        .containsExactly("stopped stopped", "stopped stopped", "unloaded");
  }

  @Test
  void itWorksFromTheModulePath() throws Exception {
    String modules = CORE + File.pathSeparator + JAR;

    assertThat(
            java(
                AGENT,
                "-p",
                modules,
                "--add-modules",
                "dev.curfew.agent",
                "-cp",
                PROGRAMS,
                APPLICATION))
        .containsExactly("stopped stopped");
  }

  @Test
  void itWorksBetweenOtherAgentsAndWhenGivenTwice() throws Exception {
    String other = agent(Programs.OtherAgent.class);

    assertThat(java("-Xverify:all", other, AGENT, AGENT, other, "-cp", ALL, APPLICATION))
        .containsExactly("no curfew", "no curfew", "stopped stopped");
  }

  @Test
  void onAnUnknownJdkItWarnsOnceAndStaysOff() throws Exception {
    List<String> lines = java(agent(Programs.AgentOnFutureJdk.class), "-cp", ALL, APPLICATION);

    assertThat(lines).hasSize(2).endsWith("unstopped stopped");
    assertThat(lines.get(0)).startsWith("WARNING: curfew-agent: it is off").contains("JDK 99");
  }

  @Test
  void itNeedsNoCurfewAndOpensNothingToTheApplication() throws Exception {
    assertThat(java(AGENT, "-cp", PROGRAMS, Programs.Inspector.class.getName()))
        .containsExactly("active true, internals open false");
  }

  private String agent(Class<?> type) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.putValue("Manifest-Version", "1.0");
    attributes.putValue("Premain-Class", type.getName());
    attributes.putValue("Can-Retransform-Classes", "true");
    Path jar = folder.resolve("other.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return "-javaagent:" + jar;
  }

  private List<String> java(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Path output = folder.resolve("output");
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().remove("JAVA_TOOL_OPTIONS"); // the JVM would print it
    Process process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      assertThat(process.waitFor(40, SECONDS)).as(Files.readString(output)).isTrue();
      return Files.readAllLines(output);
    } finally {
      process.destroyForcibly();
    }
  }

  private static String placeOf(Class<?> type) {
    String url = type.getProtectionDomain().getCodeSource().getLocation().toString();
    return Path.of(URI.create(url)).toString();
  }
}
