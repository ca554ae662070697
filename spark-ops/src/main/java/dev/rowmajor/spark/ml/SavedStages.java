package dev.rowmajor.spark.ml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.OnnxModel;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.Transformer;
import org.apache.spark.sql.SparkSession;

/**
 * Reads a directory that MLlib saved. MLlib's own loader would run the reader of whichever class a
 * file names, so this picks the readers itself, from among the supported ones.
 */
public final class SavedStages {
  private static final int MAX_NESTING = 16;
  private static final int MAX_METADATA_BYTES = 16 << 20;

  private final FileSystem files;
  private final List<Path> directories = new ArrayList<>();
  private final List<String> classNames = new ArrayList<>();

  private SavedStages(FileSystem files) {
    this.files = files;
  }

  public static OnnxModel read(SparkSession session, Path directory) {
    try {
      SavedStages saved =
          new SavedStages(directory.getFileSystem(session.sessionState().newHadoopConf()));
      saved.visit(directory, 0);
      List<Transformer> stages = new ArrayList<>();
      for (Stages.Kind<?> kind : Stages.kindsOf(saved.classNames)) {
        var reader = kind.reader().get();
        reader.session(session);
        stages.add(reader.load(saved.directories.get(stages.size()).toString()));
      }
      return Stages.translate(stages);
    } catch (KernelException refusal) {
      throw refusal.in(directory.toString());
    } catch (Exception failure) {
      // MLlib's readers throw checked exceptions of many kinds without declaring them.
      throw new KernelException(
          ErrorCode.MALFORMED_FILE,
          "%s: not a whole MLlib model: %s"
              .formatted(
                  directory,
                  ExceptionUtils.getRootCauseMessage(failure).lines().findFirst().orElse("")),
          failure);
    }
  }

  private void visit(Path directory, int depth) throws IOException {
    JsonNode metadata = metadata(directory);
    if (!metadata.path("class").asText().equals(PipelineModel.class.getName())) {
      directories.add(directory);
      classNames.add(metadata.path("class").asText());
      return;
    } else if (depth == MAX_NESTING) {
      throw new KernelException(
          ErrorCode.LIMIT_EXCEEDED, "pipelines may be nested " + MAX_NESTING + " deep");
    }
    // Their names start with numbers of one length.
    List<Path> stages =
        listing(new Path(directory, "stages"))
            .filter(FileStatus::isDirectory)
            .map(FileStatus::getPath)
            .sorted()
            .toList();
    int declared = metadata.path("paramMap").path("stageUids").size();
    if (stages.size() != declared) {
      throw new IOException("it has %d of its %d stages".formatted(stages.size(), declared));
    }
    for (Path stage : stages) {
      visit(stage, depth + 1);
    }
  }

  private JsonNode metadata(Path directory) throws IOException {
    Path file =
        listing(new Path(directory, "metadata"))
            .filter(part -> part.getLen() > 0)
            .findFirst()
            .orElseThrow(() -> new IOException("its metadata is empty"))
            .getPath();
    try (InputStream in = files.open(file)) {
      return new ObjectMapper().readTree(in.readNBytes(MAX_METADATA_BYTES));
    }
  }

  private Stream<FileStatus> listing(Path directory) throws IOException {
    return Stream.of(files.listStatus(directory, path -> !path.getName().matches("[._].*")));
  }
}
