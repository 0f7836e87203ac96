package dev.curfew.docs;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What docs/architecture.md says of the modules and the layers. */
class ArchitectureTest {
  private static final Path ROOT = Path.of("../..");
  private static final Path CORE = ROOT.resolve("curfew-core/target/classes");
  private static final int MOST_TYPES = 25;

  /** Each may use only those before it. */
  private static final List<String> LAYERS =
      List.of(
          "base",
          "timer",
          "stack",
          "values",
          "scope",
          "thread",
          "bulkhead",
          "task",
          "join",
          "adapter",
          "facades",
          "spi");

  /** The public types that the internals use. With internal.failure, they are one layer. */
  private static final Set<String> VALUES =
      Set.of(
          "Action",
          "CancelledException",
          "ContextCarrier",
          "CurfewClock",
          "DeadlineExceededException",
          "Discardable",
          "ItemWork",
          "Outcome",
          "Registration",
          "Straggler",
          "Verdict",
          "Work");

  private static JavaClasses core;
  private static JavaClasses others;

  /** The core's top-level types that each one uses. */
  private static final Map<String, Set<String>> uses = new TreeMap<>();

  @BeforeAll
  static void importThePublishedModules() throws IOException {
    core = new ClassFileImporter().importPath(CORE);
    others =
        new ClassFileImporter()
            .importPaths(
                published().stream()
                    .map(folder -> folder.resolve("target/classes"))
                    .filter(folder -> Files.exists(folder) && !folder.equals(CORE))
                    .toList());
    for (JavaClass type : core) {
      Set<String> used = uses.computeIfAbsent(topLevel(type), name -> new TreeSet<>());
      type.getDirectDependenciesFromSelf().stream()
          .map(dependency -> topLevel(dependency.getTargetClass().getBaseComponentType()))
          .filter(name -> name.startsWith("dev.curfew."))
          .forEach(used::add);
    }
  }

  @Test
  void theCoreNeedsOnlyTheJdkAndTheAsmThatItShades() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.curfew..",
            "java..",
            "org.objectweb.asm..",
            "org.jspecify..",
            "com.google.errorprone.annotations..")
        .check(core);
  }

  @Test
  void theCoresLayersPointOneWay() {
    assertThat(uses)
        .isNotEmpty()
        .allSatisfy(
            (type, used) ->
                assertThat(used)
                    .as("what %s uses from a later layer", type)
                    .noneMatch(other -> layerOf(other) > layerOf(type)));
  }

  @Test
  void noCycleInTheCoreIsTooLargeToHoldInMind() {
    Map<String, Set<String>> reaches = new TreeMap<>();
    uses.keySet().forEach(type -> reaches.put(type, reachableFrom(type)));

    assertThat(reaches)
        .allSatisfy(
            (type, reached) ->
                assertThat(reached)
                    .filteredOn(other -> reaches.get(other).contains(type))
                    .hasSizeLessThanOrEqualTo(MOST_TYPES));
  }

  @Test
  void noPackageHasTooManyFiles() throws IOException {
    for (Path module : published()) {
      try (Stream<Path> files = Files.walk(module)) {
        assertThat(
                files
                    .filter(file -> file.startsWith(module.resolve("src/main")))
                    .filter(file -> file.toString().matches(".*\\.(java|scala|kt)"))
                    .collect(groupingBy(Path::getParent, counting())))
            .allSatisfy(
                (folder, count) ->
                    assertThat(count).as("%s", folder).isLessThanOrEqualTo(MOST_TYPES));
      }
    }
  }

  @Test
  void theCoreExportsOnlyItsApiAndItsSpiAndNoOtherModuleGoesBehindThem() throws IOException {
    byte[] descriptor = Files.readAllBytes(CORE.resolve("module-info.class"));

    assertThat(ModuleDescriptor.read(ByteBuffer.wrap(descriptor)).exports())
        .map(ModuleDescriptor.Exports::source)
        .containsExactlyInAnyOrder("dev.curfew", "dev.curfew.spi");
    noClasses()
        .should()
        .resideInAnyPackage("dev.curfew", "dev.curfew.spi")
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("dev.curfew.internal..")
        .check(others);
  }

  @Test
  void noTwoPackagesOfTheOtherModulesDependOnEachOther() {
    slices().matching("dev.curfew.(**)").should().beFreeOfCycles().check(others);
  }

  private static List<Path> published() throws IOException {
    try (Stream<Path> folders = Files.list(ROOT)) {
      return folders.filter(path -> path.getFileName().toString().startsWith("curfew-")).toList();
    }
  }

  private static String topLevel(JavaClass type) {
    return type.getName().replaceAll("\\$.*", "");
  }

  private static int layerOf(String type) {
    List<String> parts = List.of(type.substring("dev.curfew.".length()).split("\\.", -1));
    String layer = parts.get(Math.max(0, parts.size() - 2));
    if (parts.size() == 1 || layer.equals("failure")) {
      layer = (parts.size() > 1 || VALUES.contains(layer)) ? "values" : "facades";
    }
    assertThat(LAYERS).contains(layer);
    return LAYERS.indexOf(layer);
  }

  private static Set<String> reachableFrom(String type) {
    Set<String> reached = new HashSet<>();
    ArrayDeque<String> next = new ArrayDeque<>(List.of(type));
    while (!next.isEmpty()) {
      uses.get(next.poll()).stream().filter(reached::add).forEach(next::add);
    }
    return reached;
  }
}
