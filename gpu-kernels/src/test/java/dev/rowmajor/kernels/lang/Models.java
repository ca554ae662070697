package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Well-known layers as comprehensions, with their answers from plain loops. */
public final class Models {
  private static final long SEED = 20270102;
  private static final int ROWS = 5;
  private static final double TOLERANCE = 2e-5;

  private Models() {}

  public static List<Sample> all() {
    return List.of(
        matmul(),
        batchedMatmul(),
        perceptron(),
        embeddingBag(),
        convolution(),
        paddedConvolution(),
        maxPooling(),
        softmax(),
        groupNormalisation(),
        nearestCentre());
  }

  /** Each mapping option on a model that has a fold and an elementwise step. */
  public static List<Sample> withOptions() {
    Sample sample = embeddingBag().with("fuse", false);
    return List.of(
        softmax().with("tile", 2L).with("grid", 1L),
        softmax().with("block", 1024L),
        sample.with("unroll", 3L).with("block", 32L),
        softmax().with("shared_memory", false).with("unroll", 8L),
        perceptron().with("library", false),
        perceptron().with("fuse", false));
  }

  static Sample matmul() {
    return model(
        Sample.of(
            "def matmul(float(M, K) A, float(K, N) B) -> (C) { C(m, n) +=! A(m, k) * B(k, n) }"),
        "float32[5,19]; float32[19,17]",
        "float32[5,17]",
        (in, out) -> multiply(in[0], in[1], out[0], 1, 5, 19, 17));
  }

  static Sample batchedMatmul() {
    return model(
        Sample.of(
            "def bmm(float(P, M, K) A, float(P, K, N) B) -> (C) { C(p, m, n) +=! A(p, m, k) * B(p, k, n) }"),
        "float32[3,6,7]; float32[3,7,9]",
        "float32[3,6,9]",
        (in, out) -> multiply(in[0], in[1], out[0], 3, 6, 7, 9));
  }

  static Sample perceptron() {
    return model(
        Sample.of(
            """
            def mlp(float(A) X, float(B, A) W1, float(B) B1, float(C, B) W2, float(C) B2,
                    float(D, C) W3, float(D) B3) -> (Y) {
              H(b) +=! X(a) * W1(b, a)
              H(b) = max(H(b) + B1(b), 0)
              G(c) = B2(c)
              G(c) += W2(c, b) * H(b)
              G(c) = max(0.0, G(c))
              Y(d) +=! G(c) * W3(d, c)
              Y(d) += B3(d)
              Y(d) = max(Y(d), 0)
            }
            """,
            1,
            2,
            3,
            4,
            5,
            6),
        "float32[12]; float32[20,12]; float32[20]; float32[9,20]; float32[9]; float32[6,9]; float32[6]",
        "float32[6]",
        (in, out) -> out[0] = layer(layer(layer(in[0], in[1], in[2]), in[3], in[4]), in[5], in[6]));
  }

  static Sample embeddingBag() {
    return model(
        Sample.of(
            """
            def bag(float(V, D) Table, int32(L) Ids) -> (Mean) {
              Sum(d) +=! Table(Ids(l), d)
              Mean(d) = Sum(d) / L
            }
            """,
            0),
        "float32[10,19]; int32[7]",
        "float32[19]",
        (in, out) -> {
          for (double id : in[1]) {
            for (int d = 0; d < 19; d++) {
              out[0][d] += in[0][19 * (int) id + d] / 7;
            }
          }
        });
  }

  static Sample convolution() {
    return model(
        Sample.of(
            """
            def convolve(float(C, H, W) X, float(F, C, R, S) K) -> (Y) {
              Y(f, h, w) +=! X(c, h + r, w + s) * K(f, c, r, s)
            }
            """,
            1),
        "float32[2,6,11]; float32[5,2,3,3]",
        "float32[5,4,9]",
        (in, out) -> convolve(in[0], in[1], out[0], 0));
  }

  static Sample paddedConvolution() {
    return model(
        Sample.of(
            """
            def padded(float(C, H, W) X, float(F, C, R, S) K) -> (Y) {
              Y(f, h, w) +=! (y >= 0 && y < H && x >= 0 && x < W ? X(c, y, x) : 0) * K(f, c, r, s)
                where y = h + r - R / 2, x = w + s - S / 2, h in 0:H, w in 0:W, r in 0:R, s in 0:S
            }
            """,
            1),
        "float32[2,6,11]; float32[5,2,3,3]",
        "float32[5,6,11]",
        (in, out) -> convolve(in[0], in[1], out[0], 1));
  }

  static Sample maxPooling() {
    return model(
        Sample.of(
            """
            def pool(float(C, H, W) X) -> (Y) {
              Y(c, h, w) max=! X(c, 2 * h + r, 2 * w + s) where r in 0:2, s in 0:2
            }
            """),
        "float32[3,5,8]",
        "float32[3,2,4]",
        (in, out) -> {
          Arrays.fill(out[0], Double.NEGATIVE_INFINITY);
          for (int c = 0; c < 3; c++) {
            for (int y = 0; y < 4; y++) {
              for (int x = 0; x < 8; x++) {
                int cell = (c * 2 + y / 2) * 4 + x / 2;
                out[0][cell] = Math.max(out[0][cell], in[0][(c * 5 + y) * 8 + x]);
              }
            }
          }
        });
  }

  static Sample softmax() {
    return model(
        Sample.of(
            """
            def softmax(float(N) X) -> (Y) {
              top max=! X(i)
              total +=! exp(X(i) - top)
              Y(i) = exp(X(i) - top) / total
            }
            """),
        "float32[75]",
        "float32[75]",
        (in, out) -> {
          double total = DoubleStream.of(in[0]).map(Math::exp).sum();
          Arrays.setAll(out[0], i -> Math.exp(in[0][i]) / total);
        });
  }

  static Sample groupNormalisation() {
    return model(
        Sample.of(
            """
            def groupNorm(float(G, D, P) X, float(G, D) Gain, float(G, D) Shift) -> (Y) {
              Mean(g) +=! X(g, d, p)
              Mean(g) = Mean(g) / (D * P)
              Spread(g) +=! e * e where e = X(g, d, p) - Mean(g)
              Scale(g) = rsqrt(Spread(g) / (D * P) + 1e-5)
              Y(g, d, p) = (X(g, d, p) - Mean(g)) * Scale(g) * Gain(g, d) + Shift(g, d)
            }
            """,
            1,
            2),
        "float32[3,4,10]; float32[3,4]; float32[3,4]",
        "float32[3,4,10]",
        (in, out) -> {
          for (int first = 0; first < 120; first += 40) {
            double[] group = Arrays.copyOfRange(in[0], first, first + 40);
            double mean = DoubleStream.of(group).sum() / 40;
            double variance = DoubleStream.of(group).map(x -> (x - mean) * (x - mean)).sum() / 40;
            for (int i = first; i < first + 40; i++) {
              out[0][i] =
                  (in[0][i] - mean) / Math.sqrt(variance + 1e-5) * in[1][i / 10] + in[2][i / 10];
            }
          }
        });
  }

  static Sample nearestCentre() {
    return model(
        Sample.of(
            """
            def closest(float(D) P, float(C, D) Centres) -> (best, which) {
              Gap(c) +=! e * e where e = P(d) - Centres(c, d)
              best min=! Gap(c)
              which min=! Gap(c) == best ? c : C
            }
            """,
            1),
        "float32[37]; float32[11,37]",
        "float32[]; int32[]",
        (in, out) -> {
          out[0][0] = Double.POSITIVE_INFINITY;
          for (int c = 0; c < 11; c++) {
            double gap = 0;
            for (int d = 0; d < 37; d++) {
              gap += Math.pow(in[0][d] - in[1][c * 37 + d], 2);
            }
            if (gap < out[0][0]) {
              out[0][0] = gap;
              out[1][0] = c;
            }
          }
        });
  }

  /** Elementwise statements on either side of a fold. */
  static Sample norm() {
    return model(
        Sample.of(
            """
            def norm(float(N) X, float(N) Z) -> (y) {
              Gap(i) = fabs(X(i) - Z(i))
              total +=! Gap(i)
              y = sqrt(total)
            }
            """),
        "float32[41]; float32[41]",
        "float32[]",
        (in, out) ->
            out[0][0] =
                Math.sqrt(
                    IntStream.range(0, 41).mapToDouble(i -> Math.abs(in[0][i] - in[1][i])).sum()));
  }

  private static void multiply(
      double[] a, double[] b, double[] c, int matrices, int rows, int depth, int columns) {
    for (int line = 0; line < matrices * rows; line++) {
      for (int n = 0; n < columns; n++) {
        for (int k = 0; k < depth; k++) {
          c[line * columns + n] += a[line * depth + k] * b[(line / rows * depth + k) * columns + n];
        }
      }
    }
  }

  private static double[] layer(double[] x, double[] weight, double[] bias) {
    double[] y = bias.clone();
    for (int i = 0; i < weight.length; i++) {
      y[i / x.length] += weight[i] * x[i % x.length];
    }
    return DoubleStream.of(y).map(value -> Math.max(value, 0)).toArray();
  }

  /** Five filters of 3 by 3 over two planes of 6 by 11. */
  private static void convolve(double[] image, double[] filters, double[] result, int padding) {
    int height = 4 + 2 * padding;
    int width = 9 + 2 * padding;
    for (int cell = 0; cell < result.length; cell++) {
      for (int tap = 0; tap < 18; tap++) {
        int y = cell / width % height + tap / 3 % 3 - padding;
        int x = cell % width + tap % 3 - padding;
        if (y >= 0 && y < 6 && x >= 0 && x < 11) {
          result[cell] +=
              image[(tap / 9 * 6 + y) * 11 + x] * filters[cell / width / height * 18 + tap];
        }
      }
    }
  }

  /** Gives a definition seeded rows, with floats from -1 to 1 and integers from 0 to 9. */
  private static Sample model(
      Sample definition,
      String inputTypes,
      String outputTypes,
      BiConsumer<double[][], double[][]> loops) {
    Random random = new Random(SEED);
    List<TensorType> results = types(outputTypes);
    Sample sample = definition.within(TOLERANCE);
    for (int row = 0; row < ROWS; row++) {
      List<Tensor> inputs = new ArrayList<>();
      for (TensorType type : types(inputTypes)) {
        int size = type.shape().size();
        inputs.add(
            row > 0 && sample.constants().contains(inputs.size())
                ? sample.rows().get(0).inputs().get(inputs.size())
                : tensor(
                    type,
                    type.element().isFloat()
                        ? random.doubles(size, -1, 1)
                        : random.doubles(size, 0, 10)));
      }
      double[][] out =
          results.stream().map(type -> new double[type.shape().size()]).toArray(double[][]::new);
      loops.accept(inputs.stream().map(Tensor::toDoubles).toArray(double[][]::new), out);
      List<Tensor> outputs =
          IntStream.range(0, out.length)
              .mapToObj(i -> tensor(results.get(i), DoubleStream.of(out[i])))
              .toList();
      sample = sample.row(new Sample.Row(inputs, outputs, Set.of()));
    }
    return sample;
  }

  private static Tensor tensor(TensorType type, DoubleStream values) {
    return Tensors.of(type, values.boxed().toArray(Number[]::new));
  }

  private static List<TensorType> types(String text) {
    return Tensors.operands(text).stream().map(Value::type).toList();
  }
}
