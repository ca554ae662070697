package dev.rowmajor.kernels.error;

/** Why something failed. The names are stable, so programs may match on them. */
public enum ErrorCode {
  SHAPE_MISMATCH(Kind.USER),
  TYPE_MISMATCH(Kind.USER),
  INVALID_ARGUMENT(Kind.USER),
  MISSING_ATTRIBUTE(Kind.USER),
  INVALID_SCHEMA(Kind.USER),
  INVALID_PLUGIN(Kind.USER),
  SYNTAX_ERROR(Kind.USER),
  RESERVED_TYPE(Kind.USER),
  DUPLICATE_NAME(Kind.USER),
  REDEFINED_BUILTIN(Kind.USER),
  UNKNOWN_NAME(Kind.USER),
  UNASSIGNED_TENSOR(Kind.USER),
  WRITE_TO_INPUT(Kind.USER),
  WRONG_ARITY(Kind.USER),
  MISUSED_NAME(Kind.USER),
  INVALID_RANGE(Kind.USER),
  MISSING_REDUCTION(Kind.USER),
  SELF_READ(Kind.USER),
  NARROWING(Kind.USER),
  UNRESOLVED_INDEX(Kind.USER),
  OUT_OF_RANGE(Kind.USER),
  DIVISION_BY_ZERO(Kind.USER),
  BAD_ROW(Kind.USER),
  UNREADABLE_FILE(Kind.USER),
  MALFORMED_FILE(Kind.USER),
  UNSUPPORTED_MODEL(Kind.USER),
  LIMIT_EXCEEDED(Kind.RESOURCE),
  OUT_OF_DEVICE_MEMORY(Kind.RESOURCE),
  NO_DEVICE(Kind.DEVICE),
  DEVICE_FAILURE(Kind.DEVICE),
  DEVICE_LOST(Kind.DEVICE),
  NO_KERNEL(Kind.INTERNAL),
  KERNEL_FAILED(Kind.INTERNAL),
  COMPILATION_FAILED(Kind.INTERNAL);

  /** Where the remedy lies. */
  public enum Kind {
    USER,
    RESOURCE,
    DEVICE,
    INTERNAL
  }

  private final Kind kind;

  ErrorCode(Kind kind) {
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
