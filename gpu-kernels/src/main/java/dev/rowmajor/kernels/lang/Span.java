package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;

/** A part of a source, from {@code start} up to {@code end}. */
record Span(String source, int start, int end) {
  /** How much of a long line is shown on either side of a fault's start. */
  private static final int CONTEXT_CHARS = 80;

  String text() {
    return source.substring(start, end);
  }

  Span through(Span last) {
    return new Span(source, start, last.end);
  }

  /** An error with this place's line and column, and its line with the place underlined. */
  KernelException error(ErrorCode code, String problem) {
    String[] linesBefore = source.substring(0, start).split("\r\n|\r|\n", -1);
    String before = linesBefore[linesBefore.length - 1];
    String rest = source.substring(start).lines().findFirst().orElse("");
    String left = before.substring(Math.max(0, before.length() - CONTEXT_CHARS));
    String right = rest.substring(0, Math.min(rest.length(), CONTEXT_CHARS));
    return new KernelException(
        code,
        "line %s, column %s: %s\n  %s\n  %s%s"
            .formatted(
                linesBefore.length,
                before.length() + 1,
                problem,
                (left + right).replaceAll("\\p{Cntrl}", " "),
                " ".repeat(left.length()),
                "^".repeat(Math.max(1, Math.min(end - start, right.length())))));
  }

  @Override
  public String toString() {
    return text();
  }
}
