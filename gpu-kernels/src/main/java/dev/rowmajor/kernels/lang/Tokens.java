package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A source's tokens, read from first to last. */
final class Tokens {
  /** The longest token wins, so {@code min=} comes before names and {@code <=} before {@code <}. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?:min|max|[+*])=!?|[A-Za-z_]\\w*|(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?"
              + "|->|[<>=!]=|&&|\\|\\||[-+*/%<>=!?:,(){}]");

  /** Editors and web pages leave byte order marks and no-break spaces in pasted text. */
  private static final Pattern BLANK = Pattern.compile("[\\s\\h\\uFEFF]+|#[^\\r\\n]*");

  /** Ends with an empty token, for the end of the source. */
  private final List<Span> tokens = new ArrayList<>();

  private int next;

  Tokens(String source) {
    if (source.length() > Limits.SOURCE_CHARS) {
      throw new Span(source, Limits.SOURCE_CHARS, Limits.SOURCE_CHARS + 1)
          .error(
              ErrorCode.LIMIT_EXCEEDED, "a source may have " + Limits.SOURCE_CHARS + " characters");
    }
    Matcher blank = BLANK.matcher(source);
    Matcher token = TOKEN.matcher(source);
    for (int at = 0; at < source.length(); ) {
      if (blank.region(at, source.length()).lookingAt()) {
        at = blank.end();
      } else if (token.region(at, source.length()).lookingAt()) {
        tokens.add(new Span(source, at, token.end()));
        at = token.end();
      } else {
        int character = source.codePointAt(at);
        throw new Span(source, at, at + 1)
            .error(
                ErrorCode.SYNTAX_ERROR,
                "the language has no %s (U+%04X)"
                    .formatted(
                        Objects.toString(Character.getName(character), "such character"),
                        character));
      }
    }
    int end = tokens.isEmpty() ? 0 : tokens.get(tokens.size() - 1).end();
    tokens.add(new Span(source, end, end));
  }

  /** The next token, which is empty at the end. */
  Span peek() {
    return tokens.get(next);
  }

  Span previous() {
    return tokens.get(next - 1);
  }

  Span take() {
    return tokens.get(next++);
  }

  boolean at(String text) {
    return peek().text().equals(text);
  }

  boolean skip(String text) {
    boolean found = at(text);
    next += found ? 1 : 0;
    return found;
  }

  void expect(String text) {
    if (!skip(text)) {
      throw expected("'" + text + "'");
    }
  }

  KernelException expected(String what) {
    String found = at("") ? "the end" : "'" + peek() + "'";
    return peek().error(ErrorCode.SYNTAX_ERROR, "expected %s, but found %s".formatted(what, found));
  }
}
