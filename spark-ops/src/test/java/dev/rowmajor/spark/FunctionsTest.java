package dev.rowmajor.spark;

import static dev.rowmajor.spark.functions.argmax;
import static dev.rowmajor.spark.functions.dense;
import static dev.rowmajor.spark.functions.gelu;
import static dev.rowmajor.spark.functions.layer_norm;
import static dev.rowmajor.spark.functions.matmul;
import static dev.rowmajor.spark.functions.relu;
import static dev.rowmajor.spark.functions.sigmoid;
import static dev.rowmajor.spark.functions.softmax;
import static dev.rowmajor.spark.functions.tensor;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.spark.shim.Scala;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.reflect.ClassTag$;

final class FunctionsTest extends LocalSparkTest {
  /** A call in both languages, and its result for x = [-1, 2], worked out from its formula. */
  private record Example(String sql, Column java, Tensor expected) {
    Example(String sql, Column java, double... expected) {
      this(sql, java, Tensor.of(expected));
    }
  }

  private static List<Example> examples() {
    Column x = col("x");
    Tensor w = Tensor.of(new float[][] {{1, 2}, {3, 4}});
    Tensor b = Tensor.of(new float[] {10, 20});
    String ws = "array(array(1, 2), array(3, 4))";
    return List.of(
        new Example("dense(x, " + ws + ")", dense(x, w), 3, 5),
        new Example(F, dense(x, w, b), 13, 25),
        new Example(
            "dense(x, " + ws + ", x, map('transpose_weight', true))",
            dense(x, tensor(w), x, Map.of("transpose_weight", true)),
            4,
            8),
        new Example("matmul(x, " + ws + ")", matmul(x, w), 5, 6),
        new Example("matmul(" + ws + ", x)", matmul(w, x), 3, 5),
        new Example("matmul(x, x)", matmul(x, x), 5),
        new Example(
            "matmul(x, " + ws + ", map('transpose_b', 'TRUE'))",
            matmul(x, tensor(w), Map.of("transpose_b", true)),
            3,
            5),
        new Example("relu(x)", relu(x), 0, 2),
        new Example("gelu(x)", gelu(x), -0.1586553, 1.9544997),
        new Example(
            "gelu(x, map('approximate', 'true'))",
            gelu(x, Map.of("approximate", true)),
            -0.1588080,
            1.9545977),
        new Example("sigmoid(x)", sigmoid(x), 0.2689414, 0.8807971),
        new Example("softmax(x)", softmax(x), 0.0474259, 0.9525741),
        new Example("layer_norm(x)", layer_norm(x), -0.9999978, 0.9999978),
        new Example(
            "layer_norm(x, array(10, 20), array(10, 20))", layer_norm(x, b, b), 2.2e-5, 39.999956),
        new Example(
            "layer_norm(x, x, x, map('epsilon', 1.75))",
            layer_norm(x, x, x, Map.of("epsilon", 1.75)),
            -0.25,
            3.5),
        new Example("argmax(x)", argmax(x), 1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyFunctionGivesItsFormulasResultInSqlAndJava(boolean batching) {
    spark.conf().set("spark.rowmajor.batching", batching);
    List<Example> examples = examples();
    Column[] calls =
        examples.stream().flatMap(e -> Stream.of(expr(e.sql()), e.java())).toArray(Column[]::new);

    Outcome outcome = Outcome.of(column("array(-1F, 2F)").select(calls));

    assertThat(outcome.batches()).hasSize(batching ? 1 : 0);
    for (int call = 0; call < calls.length; call++) {
      Example example = examples.get(call / 2);
      assertThat(outcome.numbers(0, call))
          .as("%s in %s", example.sql(), call % 2 == 0 ? "SQL" : "Java")
          .containsExactly(example.expected().toDoubles(), within(1e-5));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          matmul(d, array(1F, 2F))                        | float
          matmul(f, array(1D, 2D))                        | double
          dense(f, array(array(1F, 2F)), array(1D))       | array<double>
          matmul(f, array(0.5, 1))                        | float
          matmul(f, d)                                    | double
          matmul(f, i)                                    | float
          relu(i)                                         | array<double>
          matmul(d, relu(array(1F, 2F)))                  | float
          argmax(array(f, f))                             | array<bigint>
          relu(NULL)                                      | void
          """)
  void constantsThenColumnsDecideTheType(String call, String type) {
    String columns = "SELECT array(1F, 2F) AS f, array(1D, 2D) AS d, array(1, 2) AS i";
    StructType schema = spark.sql(columns).selectExpr(call).schema();
    assertThat(schema.fields()[0].dataType().simpleString()).isEqualTo(type);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          relu(s)                                      | relu: s has type string
          relu(x, x)                                   | takes the arguments [x]
          dense(x, array(1, 2))                        | weight must be a matrix
          dense(x, array(array(1, 2)), array(1, 2))    | bias must be [1]
          dense(x, array(array(1, 2), array(3)))       | weight: expected nested arrays of one length
          dense(x, array(array(1, NULL)))              | expected a number at index 1
          dense(dense(x, array(array(1))), array(array(1, 2))) | expects 2 values
          softmax(x[0])                                | must be an array
          gelu(x, map('exact', 'true'))                | has no option 'exact'
          gelu(x, map('approximate', 'yes'))           | takes a value of type bool
          layer_norm(x, map('epsilon', 'tiny'))        | but got 'tiny'
          gelu(x, map('approximate', s))               | options must be a constant
          tensor(s)                                    | as a constant string
          tensor('a', 'b', 'c')                        | a path and an optional name
          tensor('/no/such/weights.npy')               | /no/such/weights.npy
          tensor('nowhere:/w.npy')                     | nowhere
          predict()                                    | the model's path
          """)
  void aWrongCallFailsAtAnalysis(String call, String message) {
    assertRefused("SELECT " + call + " FROM VALUES (array(1F), 'text') AS v(x, s)", message);
  }

  @Test
  void callsOnConstantsAloneGiveTheirResult() {
    assertThat(run("SELECT " + F + " FROM VALUES (array(1, 1)) AS v(x)").text())
        .containsExactly("[13.0, 27.0]");
    assertThat(run("SELECT relu(-0.5), matmul(array(1, 2), array(3, 4))").text())
        .containsExactly("0.0 | 11.0");
  }

  @Test
  void aTensorCanBeSelected() {
    Dataset<Row> query = spark.range(1).select(tensor(Tensor.of(new double[][] {{1}, {2}})));
    assertThat(Outcome.of(query).text()).containsExactly("[[1.0], [2.0]]");
  }

  @Test
  void weightsStayOutOfPlansAndTasks() {
    Column score = dense(col("x"), Tensor.of(new float[512][512]));
    Dataset<Row> query = column("array_repeat(1F, 512)").select(score);

    assertThat(query.columns()).containsExactly("dense(x, float32[512, 512])");
    assertThat(query.queryExecution().toString()).contains("TensorBatch").hasSizeLessThan(5000);
    Object task = query.queryExecution().toRdd();
    ByteBuffer bytes =
        SparkEnv.get().closureSerializer().newInstance().serialize(task, ClassTag$.MODULE$.Any());
    assertThat(bytes.remaining()).isLessThan(100_000);
  }

  @Test
  void noFunctionShadowsOneOfSparks() {
    List<String> builtIn =
        Scala.list(FunctionRegistry.builtin().listFunction()).stream()
            .map(FunctionIdentifier::funcName)
            .toList();
    assertThat(Stream.of(functions.class.getMethods()).map(method -> method.getName()))
        .doesNotContainAnyElementsOf(builtIn);
  }

  @Test
  void installingChangesNothingInASessionWithTheExtension() {
    column("array(1, 1)");
    Rowmajor.install(spark);
    assertThat(run(Route.COLUMNS, "SELECT " + F + " FROM t").text())
        .containsExactly("[13.0, 27.0]");
    assertThat(spark.experimental().extraStrategies().size()).isZero();
    assertThat(spark.experimental().extraOptimizations().size()).isEqualTo(3);
  }
}
