package dev.rowmajor.spark;

import static dev.rowmajor.spark.functions.dense;
import static dev.rowmajor.spark.functions.matmul;
import static dev.rowmajor.spark.functions.relu;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class SparseTest extends LocalSparkTest {
  private static final int MILLION = 1_000_000;

  private Dataset<Row> vectors(List<Vector> rows) {
    StructType schema = new StructType().add("x", SQLDataTypes.VectorType());
    return table(
        spark.createDataFrame(rows.stream().map(row -> RowFactory.create(row)).toList(), schema));
  }

  /** Weights whose value at each row-major position is that position. */
  private static Tensor counting(int... dims) {
    Shape shape = Shape.of(dims);
    return Tensor.of(IntStream.range(0, shape.size()).asDoubleStream().toArray()).reshape(shape);
  }

  @ParameterizedTest
  @EnumSource(names = {"COLUMNS", "ROWS"})
  void aMillionDimensionsAreNeverExpanded(Route route) {
    Dataset<Row> rows =
        vectors(
            List.of(
                Vectors.sparse(MILLION, new int[] {3, MILLION - 1}, new double[] {2, 1}),
                Vectors.sparse(MILLION, new int[0], new double[0]),
                Vectors.sparse(
                    MILLION,
                    IntStream.range(0, 100).toArray(),
                    IntStream.range(0, 100).mapToDouble(i -> 1).toArray())));
    take(route);
    Outcome outcome =
        Outcome.of(
            rows.select(
                relu(dense(col("x"), counting(2, MILLION), Tensor.of(new double[] {-10, 20})))));

    assertThat(outcome.text())
        .containsExactly("[999995.0, 4000025.0]", "[0.0, 20.0]", "[4940.0, 1.0000497E8]");
    assertThat(outcome.report().kernels())
        .singleElement()
        .asString()
        .startsWith("sparse.product+add+relu");
  }

  @ParameterizedTest
  @EnumSource
  void everyProductGivesWhatTheDenseVectorGives(Route route) {
    Vector sparse = Vectors.sparse(100, new int[] {0, 7, 99}, new double[] {2, -3, 5});
    Dataset<Row> rows =
        vectors(List.of(sparse.toDense(), sparse, sparse.toDense(), sparse.toDense(), sparse));
    take(route);
    Column x = col("x");
    Outcome outcome =
        Outcome.of(
            rows.select(
                dense(x, counting(19, 100)),
                dense(x, counting(1, 100)),
                matmul(x, counting(100, 3)),
                matmul(counting(3, 100), x),
                matmul(x, counting(100)),
                matmul(x, x)));

    assertThat(outcome.text()).hasSize(5).containsOnly(outcome.text().get(0));
    assertThat(outcome.numbers(1, 4)).containsExactly(474);
  }

  @ParameterizedTest
  @EnumSource(names = {"COLUMNS", "ROWS"})
  void dotProductsAndArgmaxReadOnlyTheEntries(Route route) {
    Random random = new Random(20270102);
    List<Row> rows = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int row = 0; row < 60; row++) {
      Vector a = scattered(random);
      Vector b = scattered(random);
      rows.add(RowFactory.create(a, b));
      expected.add("%s | %s | %s".formatted(a.dot(b), a.dot(a), a.toDense().argmax()));
    }
    DataType type = SQLDataTypes.VectorType();
    table(spark.createDataFrame(rows, new StructType().add("a", type).add("b", type)));
    Outcome outcome = run(route, "SELECT matmul(a, b), matmul(a, a), argmax(a) FROM t");
    assertThat(outcome.text()).isEqualTo(expected);
    assertThat(outcome.report().kernels())
        .anyMatch(kernel -> kernel.contains("array.lookup"))
        .anyMatch(kernel -> kernel.contains("sparse.argmax"));
    assertThat(outcome.batches().get(0).metrics().apply("peak memory").value())
        .isLessThan(Double.BYTES * (long) MILLION);
  }

  /** Whole values at some of the first indices. Often none is positive, or one is a stored zero. */
  private static Vector scattered(Random random) {
    int[] indices = random.ints(random.nextInt(40), 0, 40).distinct().sorted().toArray();
    int bound = random.nextInt(4);
    return Vectors.sparse(
        MILLION, indices, random.ints(indices.length, -5, bound).asDoubleStream().toArray());
  }

  @Test
  void aNanThatMeetsNoEntryPlaysNoPartOnEitherSide() {
    Row row =
        RowFactory.create(
            Vectors.sparse(100, new int[] {1, 5}, new double[] {Double.NaN, 3}),
            Vectors.sparse(100, new int[] {5}, new double[] {4}));
    DataType type = SQLDataTypes.VectorType();
    table(spark.createDataFrame(List.of(row), new StructType().add("a", type).add("b", type)));
    assertThat(run("SELECT matmul(a, b), matmul(b, a) FROM t").text())
        .containsExactly("12.0 | 12.0");
  }

  @Test
  void columnsLaidEndToEndStaySparse() {
    Input all = new Input("all", TensorType.of(ElementType.FLOAT64, 102));
    Graph model =
        Graph.of(List.of(all), Call.of(Operators.MATMUL, all, new Constant(counting(102))));
    Samples.register(spark, "model", model);
    Vector sparse = Vectors.sparse(100, new int[] {9}, new double[] {2});
    vectors(List.of(sparse, sparse.toDense()));
    Outcome outcome = run("SELECT model(7, x, 1000) FROM t");
    assertThat(outcome.text()).containsExactly("101020.0", "101020.0");
    assertThat(outcome.report().kernels()).anyMatch(kernel -> kernel.startsWith("sparse.product"));
  }

  @Test
  void aSparseVectorOfTheWrongSizeIsABadRow() {
    Dataset<Row> rows =
        vectors(
            List.of(
                Vectors.sparse(101, new int[] {1}, new double[] {1}),
                Vectors.sparse(100, new int[] {1}, new double[] {1})));
    spark.conf().set("spark.rowmajor.badRows", "null");
    assertThat(Outcome.of(rows.select(matmul(col("x"), counting(100)))).text())
        .containsExactly("null", "1.0");
  }
}
