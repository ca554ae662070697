package dev.rowmajor.kernels.format;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class OperatorTableTest {
  private static final String HEADER = "| Operators | Attributes |\n|---|---|\n";

  @Test
  void theDocumentedTableIsUpToDate() throws IOException {
    Map<List<String>, List<String>> alike = new LinkedHashMap<>();
    OnnxOperators.ALL
        .rules()
        .forEach(
            (name, rule) ->
                alike.computeIfAbsent(rule.attributes(), first -> new ArrayList<>()).add(name));
    String table =
        alike.entrySet().stream().map(row -> row(row.getValue(), row.getKey())).collect(joining());

    Path page = Path.of("../docs/models.md");
    String text = Files.readString(page);
    assertThat(text).containsOnlyOnce(HEADER);
    int start = text.indexOf(HEADER) + HEADER.length();
    String generated =
        text.substring(0, start) + table + text.substring(text.indexOf("\n\n", start - 1) + 1);
    if (Boolean.getBoolean("rowmajor.test.update")) {
      Files.writeString(page, generated);
    }
    assertThat(page).content().isEqualTo(generated);
  }

  private static String row(List<String> operators, List<String> attributes) {
    return "| %s | %s |\n"
        .formatted(
            String.join(", ", operators),
            attributes.isEmpty() ? "none" : attributes.stream().collect(joining("`, `", "`", "`")));
  }
}
