package dev.rowmajor.kernels.lang;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class LimitsTest {
  private static final String ONE = "def f() -> (Y) { Y = 1 }";

  @Test
  void sourceSize() {
    Comprehension.of(ONE + " ".repeat(Limits.SOURCE_CHARS - ONE.length()));
    assertRefused(ONE + " ".repeat(Limits.SOURCE_CHARS), "65536 characters");
  }

  @ParameterizedTest
  @CsvSource({"(, )", "-, ''", "fabs(, )", "x > 0 ? 1 :, ''"})
  void nesting(String open, String close) {
    IntFunction<String> nested =
        depth -> scalar("Y = " + open.repeat(depth) + " x" + close.repeat(depth));
    Sample.of(nested.apply(Limits.NESTING - 2))
        .row("float32[] 1", "float32[] 1")
        .check(Engine.VECTOR);
    assertRefused(nested.apply(Limits.NESTING), "nest 64 deep");
    assertRefused(nested.apply(5000), "nest 64 deep");
  }

  @Test
  void termsInAStatement() {
    Sample longest =
        Sample.of(scalar("Y = x" + " + x".repeat(255))).row("float32[] 1", "float32[] 256");
    Engine.CPU.forEach(longest::check);
    assertRefused(scalar("Y = x" + " + x".repeat(256)), "512 terms");
  }

  @Test
  void bindingsCountAsWrittenOut() {
    String doubling = join(40, ", ", i -> "v%s = v%s + v%2$s".formatted(i + 1, i));
    assertRefused(scalar("Y = v40 where v0 = x, " + doubling), "with its bindings written out");
  }

  @Test
  void termsInADefinition() {
    Sample.of(scalar("Y = x" + " Y += x".repeat(Limits.DEFINITION_TERMS - 1)))
        .row("float32[] 1", "float32[] 4096")
        .check(Engine.VECTOR);
    assertRefused(scalar("Y = x ".repeat(Limits.DEFINITION_TERMS + 1)), "4096 terms");
  }

  @Test
  void aStatementMayHaveManyCheckedReads() {
    String reads = join(40, " + ", i -> "X(n + %s)".formatted(i));
    Sample.of("def f(float(N) X, int32 n) -> (Y) { Y = " + reads + " }")
        .row("float32" + " 1".repeat(40) + "; int32[] 0", "float32[] 40")
        .row("float32" + " 1".repeat(40) + "; int32[] 1", ErrorCode.OUT_OF_RANGE)
        .check(Engine.VECTOR);
  }

  @Test
  void parameters() {
    IntFunction<String> inputs =
        count -> ONE.replace("()", "(" + join(count, ", ", i -> "bool x" + i) + ")");
    Comprehension.of(inputs.apply(Limits.PARAMETERS - 1));
    assertRefused(inputs.apply(Limits.PARAMETERS), "64 inputs and outputs");
  }

  @Test
  void indices() {
    IntFunction<String> sum =
        count ->
            scalar(
                "Y +=! x + %s where %s"
                    .formatted(
                        join(count, " + ", i -> "i" + i),
                        join(count, ", ", i -> "i" + i + " in 1:2")));
    Sample.of(sum.apply(Limits.INDICES)).row("float32[] 1", "float32[] 33").check(Engine.VECTOR);
    assertRefused(sum.apply(Limits.INDICES + 1), "32 indices");
  }

  @Test
  void axes() {
    assertRefused(scalar("Y(" + join(17, ", ", i -> "i" + i) + ") = x"), "16 axes");
    assertRefused(ONE.replace("()", "(bool(" + join(17, ", ", i -> "1") + ") B)"), "16 axes");
  }

  @Test
  void resultSizeIsCheckedForEachRowLength() {
    Graph outer =
        Sample.graph(
            "def f(float(N) X) -> (Y) { Y(i, j) = X(i) * X(j) }",
            Tensors.operands("float32[?]"),
            Attributes.NONE);
    assertThatThrownBy(() -> Engine.VECTOR.open(outer, List.of(Shape.of(50_000))))
        .hasMessageStartingWith("[LIMIT_EXCEEDED] line 1, column 28: Y may hold 536869888 values");
  }

  @ParameterizedTest
  @CsvSource({
    "tile, 4097",
    "tile, -1",
    "block, 1056",
    "block, 48",
    "grid, 1048577",
    "grid, 4294967297",
    "unroll, 9"
  })
  void optionsBeyondADevicesLimitsAreRefusedAtBinding(String option, long value) {
    assertThatThrownBy(() -> Sample.graph(ONE, List.of(), Attributes.of(option, value)))
        .hasMessageStartingWith("[LIMIT_EXCEEDED] f: option '%s' must be", option);
  }

  @Test
  void unknownOptionsAreRefused() {
    assertThatThrownBy(() -> Sample.graph(ONE, List.of(), Attributes.of("tiles", 2L)))
        .isInstanceOf(KernelException.class)
        .hasMessageContaining("tiles");
  }

  private static String scalar(String body) {
    return "def f(float x) -> (Y) { " + body + " }";
  }

  private static String join(int count, String separator, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(joining(separator));
  }

  private static void assertRefused(String source, String limit) {
    assertThatThrownBy(() -> Comprehension.all(source))
        .hasMessageStartingWith("[LIMIT_EXCEEDED] line 1, column ")
        .hasMessageContaining(limit)
        .message()
        .hasSizeLessThan(500);
  }
}
