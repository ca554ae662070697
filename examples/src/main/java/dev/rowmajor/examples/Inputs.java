package dev.rowmajor.examples;

import dev.rowmajor.spark.files.ModelFiles;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The places that the job reads, and so must not write. */
final class Inputs {
  private final Configuration hadoop;
  private final List<Path> places = new ArrayList<>();
  private final Set<Path> steps = new HashSet<>();

  Inputs(JobOptions options, Source source) throws IOException {
    hadoop = source.rows().sparkSession().sparkContext().hadoopConfiguration();
    List<Path> read = new ArrayList<>(source.places());
    read.add(new Path(options.model));
    read.addAll(ModelFiles.filesOf(source.rows().sparkSession(), options.model));
    // A table's partitions may lie outside it.
    Stream.of(source.rows().inputFiles()).forEach(file -> read.add(new Path(URI.create(file))));
    for (Path path : read) {
      places.add(real(path, hadoop));
      // A link on the way to it must stay too.
      for (Path step = path.getFileSystem(hadoop).makeQualified(path);
          !step.isRoot();
          step = step.getParent()) {
        steps.add(step);
      }
    }
  }

  /** Refuses a place that is one of them, or lies above or below one. */
  void requireApart(Path output) throws IOException {
    Path target = real(output, hadoop);
    for (Path place : places) {
      if (isWithin(place, target) || isWithin(target, place)) {
        throw overlap(output, place);
      }
    }
    for (Path step : steps) {
      if (isWithin(real(step, hadoop), target)) {
        throw overlap(output, step);
      }
    }
  }

  private static Mistake overlap(Path output, Path place) {
    return new Mistake(
        "the output %s overlaps %s, which the job reads; write elsewhere".formatted(output, place));
  }

  private static boolean isWithin(Path inner, Path outer) {
    return Stream.iterate(inner, Objects::nonNull, Path::getParent).anyMatch(outer::equals);
  }

  /** With its file system, and on a local one without links. */
  static Path real(Path path, Configuration hadoop) throws IOException {
    Path full = path.getFileSystem(hadoop).makeQualified(path);
    return "file".equals(full.toUri().getScheme())
        ? new Path("file", null, new File(full.toUri().getPath()).getCanonicalPath())
        : full;
  }
}
