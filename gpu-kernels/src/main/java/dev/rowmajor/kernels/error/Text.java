package dev.rowmajor.kernels.error;

import java.util.regex.Pattern;

/** Keeps text that quotes names or data from passing for a command where it is printed. */
public final class Text {
  private static final Pattern DIRECTIVE = Pattern.compile("^%", Pattern.MULTILINE);

  private Text() {}

  /** A notebook takes a line that starts with {@code %html} for a page, unless it is indented. */
  public static String inert(String text) {
    return DIRECTIVE.matcher(text).replaceAll(" %");
  }
}
