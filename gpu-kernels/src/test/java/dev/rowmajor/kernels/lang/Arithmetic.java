package dev.rowmajor.kernels.lang;

import static java.util.stream.Collectors.joining;

import dev.rowmajor.kernels.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The rules that Java, the Vector API and CUDA C each spell differently, with their answers. */
public final class Arithmetic {
  private static final double NAN = Double.NaN;
  private static final double INF = Double.POSITIVE_INFINITY;

  /** The arguments x and y at which each function is tried. */
  private static final double[] X = {0, 0.5, -0.5, 2.5, -7.25, 1, -1, -8, INF, -INF, NAN, 3, 0};

  private static final double[] Y = {0, 2, -3, NAN, 2, NAN, INF, 0.5, 2, 3, 0, -INF, -1};

  /** What C's library gives for them, in doubles. */
  private static final List<String> FUNCTIONS =
      """
      ceil(x): 0 1 0 3 -7 1 -1 -8 inf -inf NaN 3 0
      cos(x): 1 0.87758256189 0.87758256189 -0.801143615547 0.567924173289 0.540302305868 \
          0.540302305868 -0.145500033809 NaN NaN NaN -0.9899924966 1
      erf(x): 0 0.520499877813 -0.520499877813 0.999593047983 -1 0.84270079295 -0.84270079295 -1 \
          1 -1 NaN 0.999977909503 0
      exp(x): 1 1.6487212707 0.606530659713 12.1824939607 0.000710174388843 2.71828182846 \
          0.367879441171 0.000335462627903 inf 0 NaN 20.0855369232 1
      expm1(x): 0 0.6487212707 -0.393469340287 11.1824939607 -0.999289825611 1.71828182846 \
          -0.632120558829 -0.999664537372 inf -1 NaN 19.0855369232 0
      fabs(x): 0 0.5 0.5 2.5 7.25 1 1 8 inf inf NaN 3 0
      floor(x): 0 0 -1 2 -8 1 -1 -8 inf -inf NaN 3 0
      log(x): -inf -0.69314718056 NaN 0.916290731874 NaN 0 NaN NaN inf NaN NaN 1.09861228867 \
          -inf
      log1p(x): 0 0.405465108108 -0.69314718056 1.2527629685 NaN 0.69314718056 -inf NaN inf NaN \
          NaN 1.38629436112 0
      round(x): 0 1 -1 3 -7 1 -1 -8 inf -inf NaN 3 0
      sin(x): 0 0.479425538604 -0.479425538604 0.598472144104 -0.823080879012 0.841470984808 \
          -0.841470984808 -0.989358246623 NaN NaN NaN 0.14112000806 0
      sqrt(x): 0 0.707106781187 NaN 1.58113883008 NaN 1 NaN NaN inf NaN NaN 1.73205080757 0
      tanh(x): 0 0.46211715726 -0.46211715726 0.986614298151 -0.999998991305 0.761594155956 \
          -0.761594155956 -0.99999977493 1 -1 NaN 0.995054753687 0
      trunc(x): 0 0 0 2 -7 1 -1 -8 inf -inf NaN 3 0
      rsqrt(x): inf 1.41421356237 NaN 0.632455532034 NaN 1 NaN NaN 0 NaN NaN 0.57735026919 inf
      fmax(x, y): 0 2 -0.5 2.5 2 1 inf 0.5 inf 3 0 3 0
      fmin(x, y): 0 0.5 -3 2.5 -7.25 1 -1 -8 2 -inf 0 -inf -1
      fmod(x, y): NaN 0.5 -0.5 NaN -1.25 NaN -1 0 NaN NaN NaN 3 0
      pow(x, y): 1 0.25 -8 NaN 52.5625 1 1 NaN inf -inf 1 0 inf
      fmax(x, 1): 1 1 1 2.5 1 1 1 1 inf 1 1 3 1
      fmin(1, x): 0 0.5 -0.5 1 -7.25 1 -1 -8 1 -inf 1 1 0
      fma(x, y, x): 0 1.5 1 NaN -21.75 NaN -inf -12 inf -inf NaN -inf 0
      min(x, y): 0 0.5 -3 NaN -7.25 NaN -1 -8 2 -inf NaN -inf -1
      max(x, y): 0 2 -0.5 NaN 2 NaN inf 0.5 inf 3 NaN 3 0
      max(x, 0): 0 0.5 0 2.5 0 1 0 0 inf 0 NaN 3 0
      x / y: NaN 0.25 0.166666666667 NaN -3.625 NaN 0 -16 inf -inf NaN 0 0
      """
          .lines()
          .toList();

  private Arithmetic() {}

  /** Each puts several rules in one statement, since a GPU's kernels are slow to compile. */
  public static List<Sample> all() {
    List<Sample> all = new ArrayList<>();
    for (String type : List.of("int32", "int64")) {
      all.add(integers(type));
      all.add(saturation(type));
    }
    all.add(functions("float32", FUNCTIONS));
    all.add(functions("float64", FUNCTIONS));
    all.addAll(List.of(conversions(), nanInFolds(), lazyOperators(), indirectReads()));
    return all;
  }

  /** Each function alone, so that it gets its vector form if it has one. */
  static Stream<Sample> singleFunctions() {
    return Stream.of("float32", "float64")
        .flatMap(type -> FUNCTIONS.stream().map(line -> functions(type, List.of(line))));
  }

  private static Sample functions(String type, List<String> lines) {
    String value = "";
    String expected = "";
    for (int k = 0; k < lines.size(); k++) {
      String[] parts = lines.get(k).split(":", -1);
      value += k + 1 < lines.size() ? "k == %s ? %s : ".formatted(k, parts[0]) : parts[0];
      expected += parts[1];
    }
    return Sample.of(
            "def functions(%1$s(N) X, %1$s(N) Y) -> (Z) { Z(k, i) = %2$s where x = X(i), y = Y(i), k in 0:%3$s, i in 0:N }"
                .formatted(type, value, lines.size()))
        .row(
            vector(type, X) + ";" + vector(type, Y),
            "%s[%s,%s] %s".formatted(type, lines.size(), X.length, expected))
        .within(type.equals("float32") ? 1e-6 : 1e-11);
  }

  private static String vector(String type, double[] values) {
    return DoubleStream.of(values).mapToObj(Double::toString).collect(joining(" ", type + " ", ""));
  }

  private static Sample integers(String type) {
    String source =
        """
        def wrapAndFloor(@ a, @ b) -> (Y) {
          Y(k) = k == 0 ? a + b : k == 1 ? a - b : k == 2 ? a * b : k == 3 ? -a : k == 4 ? a / b
               : k == 5 ? a % b : k == 6 ? a + 1 > a : min(a, b) where k in 0:8
        }
        """;
    Sample sample = Sample.of(source.replace("@", type));
    for (String row :
        List.of(
            "7 2 : 9 5 14 -7 3 1 1 2",
            "-7 2 : -5 -9 -14 7 -4 1 1 -7",
            "7 -2 : 5 9 -14 -7 -4 -1 1 -2",
            "-7 -2 : -9 -5 14 7 3 -1 1 -7",
            "-6 2 : -4 -8 -12 6 -3 0 1 -6",
            "MAX MAX : -2 0 1 -~ 1 0 0 MAX",
            "MIN -1 : MAX -~ MIN MIN MIN 0 1 MIN",
            "MIN MAX : -1 1 MIN MIN -2 ^ 1 MIN")) {
      long greatest = type.equals("int32") ? Integer.MAX_VALUE : Long.MAX_VALUE;
      String[] words =
          row.replace("~", "" + greatest).replace("^", "" + (greatest - 1)).split(" ", 4);
      sample =
          sample.row(
              "%1$s[] %2$s; %1$s[] %3$s".formatted(type, words[0], words[1]),
              type + " " + words[3]);
    }
    return sample.row("%1$s[] 1; %1$s[] 0".formatted(type), ErrorCode.DIVISION_BY_ZERO);
  }

  private static Sample saturation(String type) {
    String values = " 1.9 -1.9 NaN inf -inf 1e30 -1e30 2147483648 9223372036854775808";
    String expected =
        " 1 -1 0 MAX MIN MAX MIN %s MAX".formatted(type.equals("int32") ? "MAX" : "2147483648");
    return Sample.of(
            "def saturate(float(N) F, double(N) D) -> (Y) { Y(k, i) = k == 0 ? %1$s(F(i)) : %1$s(D(i)) where k in 0:2 }"
                .formatted(type))
        .row("float32" + values + "; float64" + values, type + "[2,9]" + expected + expected);
  }

  private static Sample conversions() {
    return Sample.of(
            """
            def convert(int64 n, double d, bool b) -> (Y) {
              Y(k) = k == 0 ? int32(n) : k == 1 ? bool(n) : k == 2 ? bool(d) : k == 3 ? b + b
                   : k == 4 ? !b : k == 5 ? int64(float(d)) : n where k in 0:7
            }
            """)
        .row(
            "int64[] 4294967296; float64[] 16777217; bool[] 1",
            "int64 0 1 1 2 0 16777216 4294967296")
        .row(
            "int64[] 9007199254740993; float64[] NaN; bool[] 0",
            "int64 1 1 1 0 1 0 9007199254740993")
        .row("int64[] 0; float64[] -0.0; bool[] 0", "int64 0 0 0 0 1 0 0");
  }

  /** Long enough for several vectors and for a block's threads to share. */
  private static Sample nanInFolds() {
    Sample sample =
        Sample.of("def extremes(float(N) X) -> (low, high) { low min=! X(i)  high max=! X(i) }");
    for (int position : new int[] {0, 31, 69}) {
      String before = "float32" + " 1".repeat(position);
      String after = " 2".repeat(69 - position);
      sample =
          sample
              .row(before + " NaN" + after, "float32[] NaN; float32[] NaN")
              .row(
                  before + " -inf" + after,
                  "float32[] -inf; float32[] " + (position == 69 ? 1 : 2));
    }
    return sample;
  }

  private static Sample lazyOperators() {
    return Sample.of(
            """
            def lazy(int32(N) X, int32 at) -> (y) {
              y = (at < N && X(at) > 0) + 2 * (at == 0 || 6 / at == 3) + 4 * (at < N ? X(at) : 9)
            }
            """)
        .row("int32 5 6; int32[] 0", "int32[] 23")
        .row("int32 5 6; int32[] -1", ErrorCode.OUT_OF_RANGE)
        .row("int32 5 6; int32[] 2", "int32[] 38")
        .row("int32 5 6; int32[] MAX", "int32[] 36");
  }

  private static Sample indirectReads() {
    return Sample.of("def gather(float(V) Table, int64(L) Ids) -> (Y) { Y(l) = Table(Ids(l)) }")
        .row("float32 1 2 3; int64 2 0", "float32 3 1")
        .row("float32 1 2 3; int64 0 3", ErrorCode.OUT_OF_RANGE)
        .row("float32 4 5 6; int64 1 1", "float32 5 5")
        .row("float32 1 2 3; int64 4294967296 0", ErrorCode.OUT_OF_RANGE)
        .row("float32 1 2 3; int64 0 MAX", ErrorCode.OUT_OF_RANGE)
        .row("float32 1 2 3; int64 MIN 0", ErrorCode.OUT_OF_RANGE)
        .row("float32 7 8 9; int64 0 2", "float32 7 9");
  }
}
