package dev.curfew.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the files of the checkout. */
final class Pages {
  private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

  private Pages() {}

  static List<Path> all() throws IOException {
    return files(".*\\.md");
  }

  static Path page(String name) {
    return ROOT.resolve(name);
  }

  static List<Path> files(String pattern) throws IOException {
    try (Stream<Path> all = Files.walk(ROOT)) {
      return all.filter(
              file -> {
                String path = "/" + ROOT.relativize(file).toString().replace('\\', '/');
                return path.matches(pattern) && !path.contains("/target/");
              })
          .toList();
    }
  }

  /** The first group of each match. */
  static Stream<String> matches(String regex, Path page) {
    return Pattern.compile(regex).matcher(read(page)).results().map(match -> match.group(1));
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
