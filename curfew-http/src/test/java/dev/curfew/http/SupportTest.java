package dev.curfew.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.http.internal.Support;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class SupportTest {
  @ParameterizedTest
  @ValueSource(strings = {"4.9.3", "4.6 or older", "6.0.0", "6.0-alpha1", "10.1"})
  void aVersionOutsideTheRangeIsNamed(String version) {
    assertThat(Support.checkVersion("Client", version, "4.12", "6"))
        .startsWith("Client " + version + " is not covered");
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"4.12", "4.12.0", "5.0.0-alpha.14", "5.10.1.redhat-1", "UNAVAILABLE"})
  void nothingIsSaidOfOneInsideItOrUnknown(String version) {
    assertThat(Support.checkVersion("Client", version, "4.12", "6")).isNull();
  }
}
