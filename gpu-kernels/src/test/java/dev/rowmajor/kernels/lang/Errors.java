package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import java.util.List;
import java.util.function.Consumer;

/** Checks an error against a source in which square brackets mark what must be underlined. */
final class Errors {
  private Errors() {}

  static void assertLocated(String marked, ErrorCode code, Consumer<String> use) {
    String source = marked.replace("[", "").replace("]", "");
    List<String> linesBefore = (marked.substring(0, marked.indexOf('[')) + "|").lines().toList();
    int column = linesBefore.get(linesBefore.size() - 1).length();
    String line = source.lines().skip(linesBefore.size() - 1).findFirst().orElse("");
    int width = Math.max(1, marked.indexOf(']') - marked.indexOf('[') - 1);
    assertThatThrownBy(() -> use.accept(source))
        .isInstanceOf(KernelException.class)
        .hasMessageStartingWith("[%s] line %s, column %s: ", code, linesBefore.size(), column)
        .hasMessageEndingWith(
            "\n  %s\n  %s%s", line.replace('\t', ' '), " ".repeat(column - 1), "^".repeat(width));
  }
}
