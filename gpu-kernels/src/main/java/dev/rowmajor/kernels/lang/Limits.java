package dev.rowmajor.kernels.lang;

/** What a source may ask for. They bound the time, the stack and the code that it takes. */
final class Limits {
  static final int SOURCE_CHARS = 1 << 16;
  static final int NESTING = 64;

  /** Names, numbers and operations in a statement, with each binding written out. */
  static final int STATEMENT_TERMS = 512;

  static final int DEFINITION_TERMS = 4096;
  static final int PARAMETERS = 64;

  /** The indices of a statement, each of which is a nested loop. */
  static final int INDICES = 32;

  /** How often a statement's value may be computed for one row. */
  static final long STEPS = 1L << 36;

  private Limits() {}
}
