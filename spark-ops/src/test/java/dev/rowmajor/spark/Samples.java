package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.model.Edge;
import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.kernels.model.Vocabulary;
import dev.rowmajor.spark.expression.ModelLiteral;
import dev.rowmajor.spark.expression.SqlFunction;
import dev.rowmajor.spark.shim.Scala;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The models that frameworks exported, each with the answers of its framework. */
final class Samples {
  static final int CASES = 200;

  private Samples() {}

  static List<String> names() {
    return List.of(
        "digits-torch",
        "digits-sklearn",
        "churn-sklearn",
        "normalized-torch",
        "two-tower-torch",
        "ranker-torch",
        "encoder-torch");
  }

  /** Copies a model into a folder, makes its cases the view {@code cases}, and gives its path. */
  static String open(SparkSession spark, String name, Path folder) throws IOException {
    Path copy = Files.createDirectories(folder.resolve(name));
    for (String file : List.of("model.onnx", "model.onnx.data", "cases.parquet")) {
      try (InputStream in =
          Samples.class.getResourceAsStream(
              (name.equals("digits-torch") ? "/" : "/models/") + name + "/" + file)) {
        if (in != null) {
          Files.copy(in, copy.resolve(file));
        }
      }
    }
    spark.read().parquet(copy.resolve("cases.parquet").toString()).createOrReplaceTempView("cases");
    return copy.resolve("model.onnx").toString();
  }

  /** Checks every output for every row of the view {@code cases}, through SQL. */
  static Outcome assertRight(SparkSession spark, String path) {
    Model model = Model.load(spark, path);
    String call = "predict('%s', %s)".formatted(path, String.join(", ", model.columns()));
    List<String> outputs = model.outputs().stream().map(Model.Port::name).toList();
    Dataset<Row> scored =
        spark.sql(
            "SELECT *, %s AS result FROM cases"
                .formatted(
                    outputs.size() > 1
                        ? call
                        : "named_struct('%s', %s)".formatted(outputs.get(0), call)));
    Outcome outcome = Outcome.of(scored);
    assertThat(outcome.rows()).hasSize(CASES);
    for (Row row : outcome.rows()) {
      for (String output : outputs) {
        assertSame(row.<Row>getAs("result").getAs(output), row.getAs("expected_" + output));
      }
    }
    return outcome;
  }

  /** Makes a graph of plain numbers a function of the session. */
  static void register(SparkSession spark, String name, Graph graph) {
    List<Edge> inputs =
        graph.inputs().stream()
            .map(in -> new Edge(in.name(), in.type(), false, List.of(), List.of()))
            .toList();
    List<Edge> outputs =
        graph.outputs().stream()
            .map(out -> new Edge(out.name(), out.value().type(), false, List.of(), List.of()))
            .toList();
    SqlFunction.of(
            name,
            new ModelLiteral(
                name,
                new Network(graph, graph, inputs, outputs, new Vocabulary(Stream.empty()), 0)))
        .registerIn(spark);
  }

  private static void assertSame(Object actual, Object expected) {
    if (expected instanceof scala.collection.Seq<?> items) {
      // The expected column lists a map's probabilities in the order of their classes.
      List<?> given =
          actual instanceof scala.collection.Map<?, ?> map
              ? Scala.list(map).stream()
                  .sorted(Comparator.comparing(entry -> entry._1().toString()))
                  .map(entry -> entry._2())
                  .toList()
              : Scala.list((scala.collection.Seq<?>) actual);
      assertThat(given).hasSize(items.size());
      IntStream.range(0, items.size())
          .forEach(index -> assertSame(given.get(index), items.apply(index)));
    } else if (expected instanceof Float || expected instanceof Double) {
      assertThat(((Number) actual).doubleValue())
          .isCloseTo(((Number) expected).doubleValue(), within(1e-4));
    } else {
      assertThat(actual).isEqualTo(expected);
    }
  }
}
