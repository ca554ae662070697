package dev.rowmajor.kernels.error;

import org.jspecify.annotations.Nullable;

/** Every failure that Rowmajor reports. */
public final class KernelException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final String detail;

  public KernelException(ErrorCode code, String detail) {
    this(code, detail, null);
  }

  public KernelException(ErrorCode code, String detail, @Nullable Throwable cause) {
    super("[" + code + "] " + Text.inert(detail), cause);
    this.code = code;
    this.detail = detail;
  }

  public ErrorCode code() {
    return code;
  }

  /** The message without its code. */
  public String detail() {
    return detail;
  }

  /** The same failure, with the place where it happened put in front. */
  public KernelException in(String place) {
    return new KernelException(code, place + ": " + detail, this);
  }
}
