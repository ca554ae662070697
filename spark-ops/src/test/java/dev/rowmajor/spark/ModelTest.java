package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.spark.execution.TensorBatchExec;
import dev.rowmajor.spark.shim.Scala;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class ModelTest extends LocalSparkTest {
  private Digits digits;

  /** A file system that only this scheme reaches. It counts the files that it opens. */
  public static final class CountingFileSystem extends RawLocalFileSystem {
    static final AtomicInteger OPENED = new AtomicInteger();

    @Override
    public URI getUri() {
      return URI.create("counting:///");
    }

    @Override
    public FSDataInputStream open(org.apache.hadoop.fs.Path path, int bufferBytes)
        throws IOException {
      assertThat(TaskContext.get()).as("the task that reads a model").isNull();
      OPENED.incrementAndGet();
      return super.open(path, bufferBytes);
    }
  }

  @BeforeEach
  void copyModel() throws IOException {
    digits = Digits.copyTo(folder);
  }

  @Test
  void aModelTellsItsInputsAndOutputs() {
    Model model = Model.load(spark, digits.file("model.onnx"));
    assertThat(model.inputs())
        .containsExactly(new Model.Port("pixels", TensorType.of(ElementType.FLOAT32, 64), false));
    assertThat(model.outputs())
        .containsExactly(new Model.Port("logits", TensorType.of(ElementType.FLOAT32, 10), false));
  }

  @Test
  void aLoadedModelNeedsItsFilesNoLonger() throws IOException {
    Model model = Model.load(spark, digits.file("model.onnx"));
    model.register("digits");
    Files.delete(folder.resolve("model.onnx"));
    Files.delete(folder.resolve("model.onnx.data"));

    Digits.assertLogits(digits.cases(spark), model.predict(col("pixels")));
    Digits.assertLogits(digits.cases(spark), expr("digits(pixels)"));
    assertRefused("SELECT predict('%s', 1)".formatted(digits.file("model.onnx")), "model.onnx");
  }

  @Test
  void filesOnAnyFileSystemAreReadOnceAndOnTheDriver() {
    spark.conf().set("fs.counting.impl", CountingFileSystem.class.getName());
    Column model = expr("predict('counting:%s', pixels)".formatted(digits.file("model.onnx")));
    Column layers =
        expr(
            """
            dense(relu(dense(pixels, tensor(W, '0.weight'), tensor(W, '0.bias'))),
              tensor(W, '2.weight'), tensor(W, '2.bias'))"""
                .replace("W", "'counting:" + digits.file("weights.safetensors") + "'"));
    for (Column logits : List.of(model, layers)) {
      Digits.assertLogits(digits.cases(spark), logits);
      assertThat(CountingFileSystem.OPENED.getAndSet(0)).isPositive();
      Digits.assertLogits(digits.cases(spark), logits);
      assertThat(CountingFileSystem.OPENED).hasValue(0);
    }
  }

  @Test
  void aNewQuerySeesAChangedSideFile() throws IOException {
    Dataset<Row> cases = digits.cases(spark);
    Digits.assertLogits(cases, digits.throughPredict());

    Path side = folder.resolve("model.onnx.data");
    Files.write(side, new byte[(int) Files.size(side)]);
    Files.setLastModifiedTime(side, FileTime.fromMillis(0));

    // With zero weights, every row gives the last bias.
    assertThat(Set.copyOf(Outcome.of(cases.select(digits.throughPredict())).text())).hasSize(1);
  }

  @Test
  void aRowOfTheWrongWidthNamesTheModelsInput() {
    Dataset<Row> query = table("SELECT array(1F) AS pixels").select(digits.throughPredict());
    assertThatThrownBy(query::collect)
        .hasMessageContainingAll(
            "predict(model.onnx, pixels)", "column pixels", "float32[64]", "got float32[1]");
  }

  @Test
  void withoutAGpuAutoUsesTheCpu() {
    ScoringReport report =
        Digits.assertLogits(digits.cases(spark), digits.throughPredict()).report();
    assertThat(report.rowsOnGpu()).isZero();
    assertThat(report.devices()).singleElement().asString().startsWith("cpu");
    assertThat(report.kernels()).hasSize(2).first().asString().startsWith("dense+relu");
  }

  @Test
  void withoutAGpuDemandingOneFailsWithTheReason() {
    spark.conf().set("spark.rowmajor.device", "gpu");
    spark.conf().set("spark.rowmajor.badRows", "null");
    assertThatThrownBy(digits.cases(spark).select(digits.throughPredict())::collect)
        .hasMessageFindingMatch("NO_DEVICE. no usable GPU: \\w+");
  }

  @Test
  void aWriteIsReportedOnce() {
    Dataset<Row> scored =
        digits.cases(spark).repartition(2).select(digits.throughPredict().as("s"));
    ScoringReport report = Rowmajor.report(spark, () -> scored.write().parquet(path("out")));
    assertThat(report.rowsScored()).isEqualTo(Digits.CASES);
    assertThat(report.kernels()).hasSize(2);
    assertThat(read("out").where("size(s) = 10").count()).isEqualTo(Digits.CASES);
  }

  @Test
  void theOperatorShowsItsMetrics() {
    TensorBatchExec batch =
        Digits.assertLogits(digits.cases(spark), digits.throughPredict()).batches().get(0);
    assertThat(batch.nodeName()).isEqualTo("TensorBatch");
    assertThat(Scala.list(batch.metrics().keys()))
        .containsExactlyInAnyOrder(
            "rows scored",
            "rows on GPU",
            "rows from tensor scan",
            "bad rows",
            "packing time",
            "copying time",
            "computing time",
            "peak memory");
    assertThat(batch.metrics().apply("packing time").value()).isPositive();
    assertThat(batch.metrics().apply("computing time").value()).isPositive();
  }
}
