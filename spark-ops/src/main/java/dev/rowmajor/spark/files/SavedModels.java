package dev.rowmajor.spark.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.DataFile;
import dev.rowmajor.kernels.format.OnnxFiles;
import dev.rowmajor.kernels.format.OnnxModel;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The files that a saved transformer has beside its params. docs/mllib.md describes the format. */
public final class SavedModels {
  static final String MANIFEST = "rowmajor.json";

  private static final int FORMAT_VERSION = 1;
  private static final int MAX_MANIFEST_BYTES = 1 << 16;
  private static final String MODEL = "model.onnx";
  private static final String WEIGHTS = "model.onnx.data";

  private SavedModels() {}

  public static void write(OnnxModel model, FileSystem files, Path directory) throws IOException {
    try (OutputStream program = files.create(new Path(directory, MODEL));
        OutputStream weights =
            new BufferedOutputStream(files.create(new Path(directory, WEIGHTS)))) {
      model.write(program, WEIGHTS, weights);
    }
    // Last, so that a save that was cut short does not pass for a whole one.
    try (OutputStream manifest = files.create(new Path(directory, MANIFEST))) {
      manifest.write(
          "{\"formatVersion\": %s}\n".formatted(FORMAT_VERSION).getBytes(StandardCharsets.UTF_8));
    }
  }

  /** Whether a directory with these names in it is a saved transformer, or what is left of one. */
  static boolean isAmong(List<String> names) {
    return names.contains(MANIFEST) || (names.contains(MODEL) && names.contains("metadata"));
  }

  static OnnxModel read(DataFile manifest) {
    JsonNode version;
    try (InputStream in = manifest.open(0)) {
      version =
          new ObjectMapper().readTree(in.readNBytes(MAX_MANIFEST_BYTES)).path("formatVersion");
    } catch (IOException failure) {
      throw new KernelException(
          ErrorCode.MALFORMED_FILE,
          manifest.name() + ": not a whole saved RowmajorModel: " + failure,
          failure);
    }
    if (!version.isInt()) {
      throw new KernelException(
          ErrorCode.MALFORMED_FILE,
          manifest.name() + ": not a whole saved RowmajorModel: no formatVersion");
    }
    if (version.intValue() != FORMAT_VERSION) {
      throw new KernelException(
          ErrorCode.UNSUPPORTED_MODEL,
          "%s: the format's version is '%s', and this release reads only %d; upgrade Rowmajor"
              .formatted(manifest.name(), version, FORMAT_VERSION));
    }
    return OnnxFiles.read(manifest.sibling(MODEL));
  }
}
