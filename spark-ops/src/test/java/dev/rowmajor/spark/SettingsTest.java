package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.spark.executor.Setting;
import dev.rowmajor.spark.executor.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SettingsTest extends LocalSparkTest {
  @Test
  void aBadValueIsRefusedAtAnalysis() {
    spark.conf().set("spark.rowmajor.device", "tpu");
    assertRefused(
        "SELECT relu(1)",
        "spark.rowmajor.device must be one of [auto, gpu, cpu] or a plugin's device type, but is 'tpu'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1.5", "half", "NaN"})
  void aFractionOutOfRangeIsRefused(String value) {
    spark.conf().set("spark.rowmajor.gpuMemoryFraction", value);
    assertRefused("SELECT relu(1)", "must be above 0 and at most 1, but is '" + value + "'");
  }

  @Test
  void valuesMayBeWrittenInAnyCase() {
    spark.conf().set("spark.rowmajor.badRows", "NULL");
    column("array(1)");
    assertThat(run("SELECT " + F + " FROM t").text()).containsExactly("null");
  }

  @Test
  void thePageOfSettingsIsWhatTheDeclarationsGenerate() throws IOException {
    Path page = Path.of("../docs/settings.md");
    String generated =
        """
        # Settings

        Set these with `--conf`, `SET` or `spark.conf().set`. They belong to a session, and apply to
        the queries that it runs from then on. Choices may be written in any case. Any other value
        fails the next query that calls one of Rowmajor's functions.

        | Setting | Default | Values | Meaning |
        |---|---|---|---|
        %s

        This page is generated from `Settings.java`. To bring it up to date, run `SettingsTest` with
        `-Drowmajor.test.update=true`.
        """
            .formatted(Settings.ALL.stream().map(SettingsTest::tableRow).collect(joining("\n")));
    if (Boolean.getBoolean("rowmajor.test.update")) {
      Files.writeString(page, generated);
    }
    assertThat(page).content().isEqualTo(generated);
  }

  private static String tableRow(Setting<?> setting) {
    return "| `%s` | %s | %s | %s |"
        .formatted(
            setting.key(),
            setting.defaultText().isEmpty() ? "none" : "`" + setting.defaultText() + "`",
            setting.values().replaceAll("one of \\[(.*)]", "`$1`").replace(", ", "`, `"),
            setting.description());
  }
}
