package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.runtime.Programs;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          1 + 2 * 3;                       int32[] 7
          (1 + 2) * 3;                     int32[] 9
          10 - 4 - 3;                      int32[] 3
          24 / 4 / 2;                      int32[] 3
          7 * 3 % 4;                       int32[] 1
          -n / 2;                          int32[] -2
          2 - -n;                          int32[] 5
          1 + 1 < 3;                       bool[] 1
          3 > 2 == 1;                      bool[] 1
          0 == 1 < 2;                      bool[] 1
          b || b && !b;                    bool[] 1
          !b && !b || b;                   bool[] 1
          !b + 1;                          int32[] 1
          b || !b ? 1 : 2 + 3;             int32[] 1
          b ? 1 : !b ? 2 : 3;              int32[] 1
          b ? !b ? 1 : 2 : 3;              int32[] 2
          -2147483648;                     int32[] MIN
          2147483647 + 1;                  int32[] MIN
          010;                             int32[] 10
          1e2 + .5 + 2. + 25E-2;           float32[] 102.75
          1e39;                            float32[] inf
          1e-45;                           float32[] 1.4e-45
          0.1;                             float32[] 0.1
          d * 0.1;                         float64[] 0.1
          d * -0.1;                        float64[] -0.1
          d * 1e300;                       float64[] 1e300
          fmin(d, 0.1);                    float64[] 0.1
          !b ? d : 0.1;                    float64[] 0.1
          d * (0.1 + 0);                   float64[] 0.10000000149011612
          b + b;                           int32[] 2
          -b;                              int32[] -1
          max(b, b);                       int32[] 1
          n + big;                         int64[] 4294967299
          big * x;                         float32[] 2147483648
          x + d;                           float64[] 1.5
          n / 2.0;                         float32[] 1.5
          b ? n : x;                       float32[] 3
          sqrt(big);                       float32[] 65536
          pow(n, d);                       float64[] 3
          1 / (x - x);                     float32[] inf
          1 / -(x - x);                    float32[] -inf
          1 / -0.0;                        float32[] -inf
          0.0 / 0.0;                       float32[] NaN
          0.0 / 0.0 != 0.0 / 0.0;          bool[] 1
          !(0.0 / 0.0 < x);                bool[] 1
          0.0 / 0.0 >= x;                  bool[] 0
          round(0.49999997);               float32[] 0
          fma(4097.0, 4097.0, -16785408);  float32[] 1
          int32(1e39);                     int32[] MAX
          int64(-1e39);                    int64[] MIN
          bool(0.5);                       bool[] 1
          b ? 1 : 1 / 0;                   int32[] 1
          b || 1 / 0 > 0;                  bool[] 1
          !b && 1 % 0 > 0;                 bool[] 0
          v * w where v = n + 1, w = -v;   int32[] -16
          n where unused = 1 / 0;          int32[] 3
          """)
  void expressions(String expression, String expected) {
    String source = "def f(bool b, int32 n, int64 big, float x, double d) -> (Y) { Y = %s }";
    check(
        Sample.of(source.formatted(expression))
            .row("bool[] 1; int32[] 3; int64[] 4294967296; float32[] 0.5; float64[] 1", expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          Y *=! X(i);                                              float32[] 24
          Y = 10.0  Y += X(i);                                     float32[] 20
          Y = 10.0  Y +=! X(i);                                    float32[] 10
          Y = 2.0  Y *= X(i);                                      float32[] 48
          Y = 0.0  Y min= X(i);                                    float32[] 0
          Y = 9.0  Y max=! I(i);                                   float32[] 2
          Y(i) = X(i)  Y(i) max= 2.5;                              float32 2.5 2.5 3 4
          Y(i) = X(i)  Y(i) = Y(i) * Y(i);                         float32 1 4 9 16
          Y(i) = X(i)  Y(i) = 7;                                   float32 7 7 7 7
          T(i) = X(i)  Y(i) = T(i)  T(i) = 0  Y(i) += T(i);        float32 1 2 3 4
          Y +=! X(i) > 1;                                          int32[] 3
          Y +=! E(e);                                              float32[] 0
          Y *=! E(e);                                              float32[] 1
          Y min=! E(e);                                            float32[] inf
          Y max=! E(e);                                            float32[] -inf
          Y min=! i where i in 3:1;                                int32[] MAX
          Y max=! int64(i) where i in 0:0;                         int64[] MIN
          Y = 5.0  Y max= E(e);                                    float32[] 5
          Y +=! X(i + 9) / (1 / 0) where i in 0:0;                 float32[] 0
          Y(e) = E(e) + 1;                                         float32
          Y(i, e) = X(i) * E(e);                                   float32[4,0]
          Y(i) +=! X(i + e) * E(e);                                float32 0 0 0 0
          Y(i) = X(i + 9);                                         float32
          Y = Z > 0 ? E(0) : 7;                                    float32[] 7
          Y +=! i where i in -2:N + 1;                             int32[] 7
          Y +=! X(i - 2);                                          float32[] 10
          Y +=! X(i) where i in 1:min(N, M);                       float32[] 5
          Y(i) = X(i) + I(i);                                      float32 3 2 4
          Y(i) = X(N - 1 - i);                                     float32 4 3 2 1
          Y(i) = X(2 * i + 1);                                     float32 2 4
          Y(i) = X(i * M);                                         float32 1 4
          Y(i) = X(i + 1) - X(i);                                  float32 1 1 1
          Y(i) = i > 0 ? X(i) : I(i);                              float32 2 2 3
          Y(i) = X(i / 2) where i in 0:5;                          float32 1 1 2 2 3
          Y(i) = X(I(I(i)));                                       float32 2 3 1
          Y(i, j) = X(2 * i + j) where j in 0:2;                   float32[2,2] 1 2 3 4
          T(i, j) = X(i) * I(j)  Y +=! T(i, i);                    float32[] 5
          Y(i) = i where exists X(i);                              int32 0 1 2 3
          Y(i) = i where exists X(i + j) + I(j);                   int32 0 1
          Y +=! i where exists X(i) / (1 / 0);                     int32[] 6
          Y +=! 1 where exists X(i), j in 0:3;                     int32[] 1
          Y(i) = i * k where i in 0:k + 1;                         int32 0 2 4
          Y(i) = X(i + k);                                         float32 3 4
          """)
  void statements(String body, String expected) {
    String source =
        "def f(float(N) X, int32(M) I, float(Z) E, int32 k) -> (Y) { %s }".formatted(body);
    String inputs = "float32 1 2 3 4; int32 2 0 1; float32; int32[] 2";
    check(Sample.of(source, 3).row(inputs, expected).row(inputs, expected));
    check(Sample.of(source, 0, 1, 2, 3).row(inputs, expected).row(inputs, expected));
  }

  @Test
  void smoothing() {
    check(
        Sample.of("def smooth(float(T) X, float(W) Taps) -> (Y) { Y(t) +=! X(t + w) * Taps(w) }", 1)
            .row("float32 0 1 2 3 4 5 6 7 8 9; float32 1 2 3", "float32 8 14 20 26 32 38 44 50"));
  }

  @Test
  void lagTakesAFixedScalarOrOneForEachRow() {
    String lag =
        "def lag(float(T) X, int32 by) -> (Y) { Y(t) = t >= by ? X(t - by) : 0.0 where t in 0:T }";
    check(Sample.of(lag, 1).row("float32 1 2 3; int32[] 1", "float32 0 1 2"));
    check(Sample.of(lag, 1).row("float32 1 2 3; int32[] -1", ErrorCode.OUT_OF_RANGE));
    check(
        Sample.of(lag)
            .row("float32 1 2 3; int32[] 2", "float32 0 0 1")
            .row("float32 1 2 3; int32[] -1", ErrorCode.OUT_OF_RANGE)
            .row("float32 1 2 3; int32[] 9", "float32 0 0 0"));
  }

  @Test
  void anEmptyBagHasNoMean() {
    check(
        Sample.of(Models.embeddingBag().source(), 0)
            .row("float32[1,2] 1 2; int32", "float32 NaN NaN"));
  }

  @Test
  void theLowestCentreWinsATie() {
    check(
        Sample.of(Models.nearestCentre().source(), 1)
            .row("float32 2; float32[3,1] 9 1 3", "float32[] 1; int32[] 1"));
  }

  @Test
  void typedOutputsFixTheTypeAndTheShape() {
    check(
        Sample.of(
                """
                def f(int32(N) X) -> (int64 total, double(N, 2) Ones, float(K) Tail, int32(K) Count) {
                  total +=! X(i)  Ones(i, j) = 1  Tail(i) = X(i + 1) > 0  Count(i) = K + i
                }
                """)
            .row("int32 MAX MAX", "int64[] 4294967294; float64[2,2] 1 1 1 1; float32 1; int32 1"));
  }

  @Test
  void boolOutputsFoldToAllAndAny() {
    String source = "def f(bool(N) B) -> (bool all, bool any) { all min=! B(i)  any max=! B(i) }";
    check(
        Sample.of(source)
            .row("bool 1 1", "bool[] 1; bool[] 1")
            .row("bool 0 1", "bool[] 0; bool[] 1")
            .row("bool 0 0", "bool[] 0; bool[] 0"));
    check(Sample.of(source).row("bool", "bool[] 1; bool[] 0"));
  }

  @Test
  void namesOfTheHostLanguagesAndOfOptionsAreOrdinaryNames() {
    check(
        Sample.of(
                "def dense(float(int) class, float tile, float T) -> (any, y) { any +=! class(for)  y = tile * T }")
            .row("float32 1 2; float32[] 2; float32[] 3", "float32[] 3; float32[] 6"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          Y(t) +=! X(t + w) * Taps(w);             float32[?];   float32[8]
          Y(w) +=! X(t + w) * Taps(w);             float32[3];   float32[3]
          Y(t, w) = X(t) * Taps(w);                float32[?,3]; float32[10,3]
          Y(t) = X(T - 1 - t);                     float32[?];   float32[10]
          Y(t) = X(t * W) where t in 0:T / W;      float32[?];   float32[3]
          Y(t) = X(t + 5) where t in 0:2;          float32[2];   float32[2]
          Y(w) = Taps(w)  Y(w) += X(w + 7);        float32[3];   float32[3]
          Y(t) = X(t + 7)  Y(t) += Taps(t);        float32[?];   float32[3]
          """)
  void freeLengthsAreSettledByTheRows(String body, String atAnalysis, String forTenValues) {
    Graph graph =
        Sample.graph(
            "def f(float(T) X, float(W) Taps) -> (Y) { %s }".formatted(body),
            Tensors.operands("float32[?]; float32 1 2 3"),
            Attributes.NONE);
    assertThat(graph.outputs().get(0).value().type()).isEqualTo(Tensors.type(atAnalysis));
    try (Program program = Engine.VECTOR.open(graph, List.of(Shape.of(10)))) {
      assertThat(Programs.runRow(program, List.of(Tensor.of(new float[10]))).get(0).type())
          .isEqualTo(Tensors.type(forTenValues));
    }
  }

  private static void check(Sample sample) {
    sample.checkReference();
    Engine.CPU.forEach(sample::check);
  }
}
