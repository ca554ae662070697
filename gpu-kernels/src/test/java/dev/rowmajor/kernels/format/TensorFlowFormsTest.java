package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.assertClose;
import static dev.rowmajor.kernels.format.TinyModel.numbers;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Graphs in the forms that tf2onnx gives Keras layers. They are written out here, not exported. */
@ParameterizedClass
@ValueSource(ints = {-1, 1, 3})
final class TensorFlowFormsTest {
  private static final int[][] TOKENS = {{0, 2}, {7, 5}, {4, 4}};

  private final Object batch;

  TensorFlowFormsTest(int rows) {
    batch = rows < 0 ? "unk__1" : (Object) rows;
  }

  private TinyModel sequence(String nodes) {
    return withInput(batch, "unk__2", 2).opset(15).counting("w", 2, 2).nodes(nodes);
  }

  @Test
  void anEmbeddingCastsItsIdsToInt32() {
    TinyModel model =
        withInput(batch, 2)
            .counting("table", 3, 2)
            .nodes(
                """
                ids = Cast<to=6>(x)
                e = Gather(table, ids)
                t = Transpose<perm=[0 2 1]>(e)
                pooled = GlobalAveragePool(t)
                y = Squeeze(pooled, [2])
                """);
    assertClose(numbers(model.predict(List.of(2.0, 1.0))), 4, 5);
    for (double id : new double[] {3, -1, 0x1p32, Double.POSITIVE_INFINITY}) {
      assertThatThrownBy(() -> model.predict(List.of(0, id))).hasMessageContaining("OUT_OF_RANGE");
    }
  }

  @Test
  void aDenseLayerOnASequenceComputesItsShapesInInt32() {
    TinyModel model =
        sequence(
            """
            shape = Shape(x)
            narrow = Cast<to=6>(shape)
            free = Gather(narrow, [0 1])
            count = ReduceProd<keepdims=0>(free)
            rows = Unsqueeze(count, [0])
            depth = Slice(narrow, [2], [2147483647], [0])
            stack = Concat<axis=0>(rows, depth)
            wide = Cast<to=7>(stack)
            matrix = Reshape(x, wide)
            product = MatMul(matrix, w)
            target = Concat<axis=0>(free, depth)
            result = Cast<to=7>(target)
            shaped = Reshape(product, result)
            y = Add(shaped, [10.0 20.0])
            """);
    assertClose(numbers(model.predict(TOKENS)), 16, 28, 32, 54, 26, 44);
    assertThat(model.layers()).containsExactly("matmul/3");
  }

  @Test
  void aFusedLayerNormIsABatchNormWithAChannelForEachToken() {
    TinyModel model =
        sequence(
            """
            shape = Shape(x)
            flat = Reshape(x, [1 -1 2 1])
            channels = Shape<start=1, end=2>(flat)
            ones = Expand(1.0, channels)
            zeros = Expand(0.0, channels)
            mean = ReduceMean<axes=[0 2 3]>(flat)
            means = Squeeze(mean, [0 2 3])
            centred = Sub(flat, mean)
            squares = ReduceSumSquare<axes=[0 2 3], keepdims=0>(centred)
            dims = Shape(flat)
            reduced = Gather(dims, [0 2 3])
            size = ReduceProd<axes=[0], keepdims=0>(reduced)
            count = Cast<to=1>(size)
            variances = Div(squares, count)
            normal = BatchNormalization<epsilon=3.0>(flat, ones, zeros, means, variances)
            back = Reshape(normal, shape)
            scaled = Mul(back, [2.0 4.0])
            y = Add(scaled, [10.0 20.0])
            """);
    assertClose(numbers(model.predict(TOKENS)), 9, 22, 11, 18, 10, 20);
  }

  private TinyModel plainLayerNorm(String shift) {
    return sequence(
        """
        mean = GlobalAveragePool(x)
        centred = Sub(x, mean)
        square = Mul(centred, centred)
        variance = GlobalAveragePool(square)
        sum = Add(variance, 3.0)
        root = Sqrt(sum)
        inverse = Reciprocal(root)
        factor = Mul(inverse, [2.0 4.0])
        scaled = Mul(x, factor)
        minus = Neg(mean)
        %s
        y = Add(scaled, shift)
        """
            .formatted(shift.replace("; ", "\n")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "moved = Mul(mean, factor); shift = Sub([10.0 20.0], moved)",
        "moved = Mul(minus, factor); shift = Add(moved, [10.0 20.0])"
      })
  void aPlainLayerNormFromItsMomentsBecomesOneCall(String shift) {
    assertClose(numbers(plainLayerNorm(shift).predict(TOKENS)), 9, 22, 11, 18, 10, 20);
    assertThat(plainLayerNorm(shift).layers()).containsExactly("layer_norm/3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "moved = Mul(mean, factor); shift = Add(moved, [10.0 20.0])",
        "moved = Mul(minus, factor); shift = Sub([10.0 20.0], moved)",
        "moved = Mul(mean, inverse); shift = Sub([10.0 20.0], moved)",
        "moved = Mul(variance, factor); shift = Sub([10.0 20.0], moved)"
      })
  void whatIsNearlyALayerNormStaysAsItIs(String shift) {
    assertThat(plainLayerNorm(shift).layers()).noneMatch(layer -> layer.startsWith("layer_norm"));
  }

  @Test
  void aBatchNormOfChannelsThatComeLastLiesBetweenTransposes() {
    TinyModel model =
        sequence(
            """
            a = Transpose<perm=[0 2 1]>(x)
            b = BatchNormalization<epsilon=1.0>(a, [2.0 6.0], [0.5 0.0], [2.0 4.0], [3.0 8.0])
            y = Transpose<perm=[0 2 1]>(b)
            """);
    assertClose(numbers(model.predict(TOKENS)), -1.5, -4, 5.5, 2, 2.5, 0);
  }

  @Test
  void attentionIsAChainOfEinsums() {
    TinyModel model =
        sequence(
            """
            kernel = Reshape(w, [2 2 1])
            out = Reshape(w, [2 1 2])
            q = Einsum<equation='abc,cde->abde'>(x, kernel)
            scores = Einsum<equation='aecd,abcd->acbe'>(q, q)
            mixed = Einsum<equation='acbe,aecd->abcd'>(scores, q)
            y = Einsum<equation='abcd,cde->abe'>(mixed, out)
            """);
    // The heads hold (1, 3) and (2, 4), which the sums of their squares scale by 10 and 20.
    assertClose(numbers(model.predict(new int[][] {{1, 0}, {0, 1}})), 130, 180, 270, 380);
  }
}
