package dev.curfew.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SupportedVersionsTest {
  @ParameterizedTest
  @CsvSource({"3.2.12, 1", "3.3.0, 0", "4.2.9-SNAPSHOT, 0", "4.3.0-M1, 1", "4.10.0, 1", ", 0"})
  void aBootOutsideTheTestedRangeIsNamedAsNotCovered(String version, int findings) {
    Coverage coverage = new Coverage();

    SupportedVersions.check(version, coverage);

    assertThat(coverage.findings())
        .hasSize(findings)
        .allMatch(finding -> !finding.covered() && finding.subject().endsWith(version));
  }
}
