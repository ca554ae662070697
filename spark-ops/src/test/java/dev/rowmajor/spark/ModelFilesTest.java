package dev.rowmajor.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Set;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.Column;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Models whose files change, or are links. */
final class ModelFilesTest extends LocalSparkTest {
  private static final String MODEL = "model.onnx";
  private static final String SIDE = "model.onnx.data";

  /** Runs a writer each time that the side file is about to be opened. */
  public static final class ChangingFileSystem extends RawLocalFileSystem {
    interface Writer {
      void beforeOpen(int earlierOpens) throws IOException;
    }

    private static Writer writer;
    private static int opens;

    static void install(Writer next) {
      writer = next;
      opens = 0;
    }

    private static void write() throws IOException {
      writer.beforeOpen(opens++);
    }

    @Override
    public URI getUri() {
      return URI.create("changing:///");
    }

    @Override
    public FSDataInputStream open(org.apache.hadoop.fs.Path path, int bufferBytes)
        throws IOException {
      if (path.getName().equals(SIDE)) {
        write();
      }
      return super.open(path, bufferBytes);
    }
  }

  private Digits digits;
  private Path side;
  private byte[] weights;

  @BeforeEach
  void copyModel() throws IOException {
    digits = Digits.copyTo(Files.createDirectory(folder.resolve("blobs")));
    side = digits.folder().resolve(SIDE);
    weights = Files.readAllBytes(side);
    spark.conf().set("fs.changing.impl", ChangingFileSystem.class.getName());
  }

  @Test
  void aSideFileThatChangesBetweenTwoTensorsIsReadAgain() throws IOException {
    rewrite(new byte[weights.length], 0);
    ChangingFileSystem.install(
        opens -> {
          if (opens == 1) {
            rewrite(weights, 1);
          }
        });
    Digits.assertLogits(digits.cases(spark), loadWhileChanging().predict(col("pixels")));
  }

  @Test
  void aReadThatFailsBecauseOfAChangeIsRepeated() {
    ChangingFileSystem.install(
        opens -> {
          if (opens == 0) {
            rewrite(weights, 0);
            throw new IOException("stale file handle");
          }
        });
    Digits.assertLogits(digits.cases(spark), loadWhileChanging().predict(col("pixels")));
  }

  @Test
  void aQueryNeverTakesTensorsFromTwoVersionsOfAFile() throws IOException {
    Path weights = digits.folder().resolve("weights.safetensors");
    ChangingFileSystem.install(
        opens -> Files.setLastModifiedTime(weights, FileTime.fromMillis(1000)));
    assertRefused(
        "SELECT tensor('%1$s', '0.weight'), predict('changing:%2$s', NULL), tensor('%1$s', '0.bias')"
            .formatted(weights, digits.file(MODEL)),
        "weights.safetensors",
        "changed between two calls");
  }

  @Test
  void aModelThatKeepsChangingIsRefused() {
    ChangingFileSystem.install(opens -> rewrite(weights, opens));
    assertThatThrownBy(this::loadWhileChanging)
        .hasMessageContainingAll("UNREADABLE_FILE", MODEL, "changed during each of 3 reads");
  }

  @Test
  void aNewQuerySeesALocalFileThatKeptItsLengthAndTime() throws IOException {
    rewrite(weights, 0);
    Digits.assertLogits(digits.cases(spark), digits.throughPredict());
    rewrite(new byte[weights.length], 0);

    // With zero weights, every row gives the last bias.
    Outcome outcome = Outcome.of(digits.cases(spark).select(digits.throughPredict()));
    assertThat(Set.copyOf(outcome.text())).hasSize(1);
  }

  @Test
  void aSideFileThatLinksOutOfTheDirectoryIsRefused() throws IOException {
    Path directory = Files.createDirectory(folder.resolve("other"));
    Path model = Files.copy(digits.folder().resolve(MODEL), directory.resolve(MODEL));
    Files.createSymbolicLink(directory.resolve(SIDE), side);
    assertRefused(
        "SELECT predict('%s', 1)".formatted(model),
        SIDE,
        "a link to outside the model's directory");
  }

  @Test
  void aSideFileMayLinkWithinTheDirectory() throws IOException {
    Path inner = Files.createDirectory(digits.folder().resolve("inner"));
    Files.createSymbolicLink(side, Files.move(side, inner.resolve("weights")));
    Path alias = Files.createSymbolicLink(folder.resolve("latest"), digits.folder());
    Digits.assertLogits(digits.cases(spark), predict(alias.resolve(MODEL)));
  }

  @Test
  void huggingFacesCacheIsRead() throws IOException {
    Path snapshot = Files.createDirectories(folder.resolve("snapshots/main"));
    Files.move(digits.folder().resolve(MODEL), digits.folder().resolve("1a"));
    Files.move(side, digits.folder().resolve("2b"));
    Files.createSymbolicLink(snapshot.resolve(MODEL), Path.of("../../blobs/1a"));
    Files.createSymbolicLink(snapshot.resolve(SIDE), Path.of("../../blobs/2b"));
    Digits.assertLogits(digits.cases(spark), predict(snapshot.resolve(MODEL)));
  }

  private static Column predict(Path model) {
    return functions.predict(model.toString(), col("pixels"));
  }

  private Model loadWhileChanging() {
    return Model.load(spark, "changing:" + digits.file(MODEL));
  }

  private void rewrite(byte[] content, int modifiedSeconds) throws IOException {
    Files.write(side, content);
    Files.setLastModifiedTime(side, FileTime.fromMillis(1000L * modifiedSeconds));
  }
}
