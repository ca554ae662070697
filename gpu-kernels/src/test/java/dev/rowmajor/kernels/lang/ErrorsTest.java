package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorsTest {
  private static final String HEAD = "def f(float(N) X, int32(M) I, int32 n, float s) -> (Y) {\n  ";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          SYNTAX_ERROR;      []
          SYNTAX_ERROR;      [fun] f() -> (Y) { Y = 1 }
          SYNTAX_ERROR;      def f([X]) -> (Y) { Y = 1 }
          SYNTAX_ERROR;      def f(float([1.5]) X) -> (Y) { Y = 1 }
          SYNTAX_ERROR;      def f() -> ([)] { Y = 1 }
          SYNTAX_ERROR;      def f() -> (Y) { [}]
          SYNTAX_ERROR;      def f() -> (Y) { Y = 1[]
          SYNTAX_ERROR;      def f() -> (Y) { Y = 1 } [}]
          RESERVED_TYPE;     def f([uint8](N) X) -> (Y) { Y = 1 }
          RESERVED_TYPE;     def f() -> ([float16] Y) { Y = 1 }
          DUPLICATE_NAME;    def f() -> (Y) { Y = 1 } def [f]() -> (Y) { Y = 2 }
          DUPLICATE_NAME;    def f(float x, float [x]) -> (Y) { Y = 1 }
          DUPLICATE_NAME;    def f() -> (Y, [Y]) { Y = 1 }
          DUPLICATE_NAME;    def f(float x) -> ([x]) { x = 1 }
          DUPLICATE_NAME;    def f(float(N) [N]) -> (Y) { Y = 1 }
          REDEFINED_BUILTIN; def [exp]() -> (Y) { Y = 1 }
          REDEFINED_BUILTIN; def f(float [max]) -> (Y) { Y = 1 }
          UNASSIGNED_TENSOR; def f() -> (Y, [Z]) { Y = 1 }
          UNASSIGNED_TENSOR; def f() -> (Y, Z) { Y = [Z]  Z = 1 }
          UNASSIGNED_TENSOR; def f() -> (float Y) { Y [+=] 1 }
          WRONG_ARITY;       def f() -> (float(3) Y) { [Y] = 1 }
          NARROWING;         def f(double x) -> (float Y) { Y = [x] }
          NARROWING;         def f(bool(N) B) -> (bool Y) { Y +=! [B(i)] }
          """)
  void definitions(ErrorCode code, String marked) {
    Errors.assertLocated(marked, code, Comprehension::all);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          SYNTAX_ERROR;      Y = 1 + [*] 2
          SYNTAX_ERROR;      Y [-]= 1
          SYNTAX_ERROR;      Y(i [+] 1) = X(i)
          SYNTAX_ERROR;      Y(I[(]i)) = X(i)
          SYNTAX_ERROR;      Y = s [^] 2
          SYNTAX_ERROR;      Y(i) = X(i) where i [<] 3
          RESERVED_TYPE;     Y = [int8](s)
          DUPLICATE_NAME;    Y(i, [i]) = X(i)
          DUPLICATE_NAME;    Y = v where v = 1, [v] = 2
          DUPLICATE_NAME;    Y = s where [s] = 1
          DUPLICATE_NAME;    Y(i) = 1 where i in 0:2, [i] in 0:3
          REDEFINED_BUILTIN; [tanh] = 1
          REDEFINED_BUILTIN; Y = 1 where [pow] = 2
          UNKNOWN_NAME;      Y(i) = [x](i)
          WRITE_TO_INPUT;    [X](i) = 1
          WRONG_ARITY;       Y(i) = [X(i, i)]
          WRONG_ARITY;       Y = [s(0)]
          WRONG_ARITY;       Y = [pow(s)]
          WRONG_ARITY;       Y = [min(1, 2, 3)]
          WRONG_ARITY;       Y = [float()]
          WRONG_ARITY;       Y = 1  [Y](i) = X(i)
          MISUSED_NAME;      Y = [X] + 1
          MISUSED_NAME;      Y = [N](0)
          MISUSED_NAME;      [N] = 1
          MISUSED_NAME;      Y([N]) = 1
          MISUSED_NAME;      Y = 1 where [N] in 0:3
          MISUSED_NAME;      Y = v where v = 1, [v] in 0:3
          TYPE_MISMATCH;     Y = X([s])
          TYPE_MISMATCH;     Y = X([n > 0])
          TYPE_MISMATCH;     Y(i) = 1 where i in 0:[2.5]
          TYPE_MISMATCH;     Y = [n] ? 1 : 2
          TYPE_MISMATCH;     Y = ![n]
          TYPE_MISMATCH;     Y = n > 0 && [s]
          TYPE_MISMATCH;     Y = [s] || n > 0
          TYPE_MISMATCH;     Y = [s % 2]
          INVALID_RANGE;     Y(i) = 1 where i in 0:[I(0)]
          INVALID_RANGE;     Y(i) +=! X(j) where i in 0:N, j in 0:[i] + 1
          INVALID_RANGE;     t = 2  Y(i) = 1 where i in 0:[t]
          MISSING_REDUCTION; Y(i) = X(i) + X([j])
          UNASSIGNED_TENSOR; Y [max=] X(i)
          SELF_READ;         Y(i) = [Y](i) + X(i)
          SELF_READ;         Y(i) = X(i)  Y(i) = [Y(N - 1 - i)]
          SELF_READ;         Y(i) = X(i)  Y(i) += [Y(i)]
          SELF_READ;         Y(i, j) = X(i) * X(j)  Y(i, j) = [Y(j, i)]
          NARROWING;         Y = n  Y += [s * 2]
          LIMIT_EXCEEDED;    Y = [2147483648]
          """)
  void statements(ErrorCode code, String marked) {
    Errors.assertLocated(HEAD + marked + "\n}", code, Comprehension::all);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WRONG_ARITY    | float32[2]; float32[2]   | def [f](float(N) X) -> (Y) { Y = 1 }
          TYPE_MISMATCH  | float64[2]               | def f(float(N) [X]) -> (Y) { Y = 1 }
          SHAPE_MISMATCH | float32[2,2]             | def f(float(N) [X]) -> (Y) { Y = 1 }
          SHAPE_MISMATCH | float32[2]               | def f(float([3]) X) -> (Y) { Y = 1 }
          SHAPE_MISMATCH | bool[2]; bool[3]         | def f(bool(N) A, bool([N]) B) -> (Y) { Y = 1 }
          SHAPE_MISMATCH | bool[3]                  | def f(bool(N) A) -> (bool(2) Y) { [Y](i) = A(i) }
          INVALID_RANGE  | bool[3]                  | def f(bool(N) A) -> (bool(K) Y) { Y(i) = i < [K] }
          """)
  void inputs(ErrorCode code, String operands, String marked) {
    Errors.assertLocated(marked, code, source -> bind(source, operands));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          UNRESOLVED_INDEX;  Y([i]) = 1
          UNRESOLVED_INDEX;  Y([i]) +=! X(i + j)
          UNRESOLVED_INDEX;  Y([i]) = X(i * i)
          UNRESOLVED_INDEX;  Y([i]) = X(i + n)
          INVALID_RANGE;     Y([i]) = X(i - 1)
          INVALID_RANGE;     Y([i]) = X(i) where i in 1:3
          INVALID_RANGE;     Y(i) = 1 where i in 0:[n]
          DIVISION_BY_ZERO;  Y(i) = 1 where i in 0:[N / (M - 3)]
          SHAPE_MISMATCH;    Y(i) = X(i)  [Y](i) = I(i)
          OUT_OF_RANGE;      Y(i) = X([i + 1]) where i in 0:N
          OUT_OF_RANGE;      Y = X([N])
          OUT_OF_RANGE;      Y +=! X([i]) where i in -1:2
          OUT_OF_RANGE;      Y = X([-1]) > 0 ? 1 : 2
          LIMIT_EXCEEDED;    [Y](i, j) = 1 where i in 0:65536, j in 0:32768
          LIMIT_EXCEEDED;    [Y](i) = 1 where i in 0:600000000
          LIMIT_EXCEEDED;    [Y] +=! i + j where i in 0:65536, j in 0:32768
          LIMIT_EXCEEDED;    [Y](i) +=! j where i in 0:1000000, j in 0:1000000
          LIMIT_EXCEEDED;    Y([i]) = 1 where i in 0:int64(65536) * 65536
          """)
  void ranges(ErrorCode code, String marked) {
    Errors.assertLocated(
        HEAD + marked + "\n}",
        code,
        source -> bind(source, "float32[4]; int32[3]; int32[]; float32[]"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          OUT_OF_RANGE;      Y(i) = X([I(i)])
          OUT_OF_RANGE;      Y = X([n - 1])
          OUT_OF_RANGE;      Y(i) = X([i * i]) where i in 0:N
          OUT_OF_RANGE;      Y(i) = s > 0 ? X([i + 1]) : 0 where i in 0:N
          OUT_OF_RANGE;      Y = 1 / I([I(1)])
          OUT_OF_RANGE;      Unused(i) = X([I(i)])  Y = 1
          DIVISION_BY_ZERO;  Y = [N / n]
          DIVISION_BY_ZERO;  Y +=! [7 % I(i)]
          DIVISION_BY_ZERO;  Y = X([1 / 0])
          """)
  void rows(ErrorCode code, String marked) {
    List<Tensor> row = Tensors.parseAll("float32 1 2 3 4; int32 0 4 1; int32[] 0; float32[] 1");
    for (Engine engine : Engine.CPU) {
      Errors.assertLocated(
          HEAD + marked + "\n}",
          code,
          source -> {
            try (Program program =
                engine.open(bind(source, "float32[4]; int32[3]; int32[]; float32[]"))) {
              Programs.runRow(program, row);
            }
          });
    }
  }

  @Test
  void anUnknownDefinitionListsTheKnownOnes() {
    String marked = "def [f]() -> (Y) { Y = 1 }\ndef g() -> (Y) { Y = 2 }";
    Errors.assertLocated(marked, ErrorCode.UNKNOWN_NAME, source -> Comprehension.of(source, "h"));
    String source = marked.replaceAll("[\\[\\]]", "");
    assertThatThrownBy(() -> Comprehension.of(source, "h")).hasMessageContaining("[f, g]");
    assertThat(Comprehension.of(source, "g").name()).isEqualTo("g");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void pastedTextMayHaveAnyBlanksAndLineEnds(String end) {
    String start =
        "\uFEFFdef\u00A0f(float x) -> (Y) { # \u201Cdoubles\u201D" + end + end + "\tY =\u202F";
    Sample.of(start + "2 * x" + end + "}" + end)
        .row("float32[] 2", "float32[] 4")
        .check(Engine.VECTOR);
    Errors.assertLocated(start + "[z](1)" + end + "}", ErrorCode.UNKNOWN_NAME, Comprehension::all);
  }

  @ParameterizedTest
  @CsvSource({
    "\u201C, LEFT DOUBLE QUOTATION MARK",
    "\u2212, MINUS SIGN",
    "\u200B, ZERO WIDTH SPACE"
  })
  void lookalikeCharactersAreNamed(String character, String name) {
    Errors.assertLocated(
        HEAD + "Y = [" + character + "]1 }", ErrorCode.SYNTAX_ERROR, Comprehension::all);
    assertThatThrownBy(() -> Comprehension.all(character)).hasMessageContaining(name);
  }

  private static Graph bind(String source, String operands) {
    return Sample.graph(source, Tensors.operands(operands), Attributes.NONE);
  }
}
