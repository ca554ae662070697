package dev.rowmajor.examples;

import static java.util.stream.Collectors.toSet;

import dev.rowmajor.spark.shim.Scala;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * What {@code --input} names.
 *
 * @param places the files and directories that its pattern stands for, and the files under those
 * @param read the files that Spark reads, which leaves out empty ones
 * @param firstName the name of the first of those, or else of an empty one
 */
record InputFiles(
    List<Path> places, List<Path> read, String firstName, List<String> partitionColumns) {
  /** Refuses a layout of which Spark would read only a part, and say nothing. */
  static InputFiles of(SparkSession spark, String input, Map<String, String> options)
      throws IOException {
    Path pattern = new Path(input);
    FileSystem system = pattern.getFileSystem(spark.sparkContext().hadoopConfiguration());
    FileStatus[] matches =
        Objects.requireNonNullElse(system.globStatus(pattern), new FileStatus[0]);
    List<FileStatus> present = new ArrayList<>();
    for (FileStatus match : matches) {
      if (!isHidden(match) || match.getPath().getName().equals(pattern.getName())) {
        collect(system, match.getPath(), present);
      }
    }
    if (present.isEmpty()) {
      throw new Mistake(
          "there is no file to read at %s%s"
              .formatted(
                  input,
                  matches.length > 0
                      ? "; Spark passes over names that start with '_' or '.'"
                      : input.matches(".*[\\[{].*")
                          ? "; if a bracket is part of the name, put a backslash before it"
                          : ""));
    }
    var text =
        FileInput.text(spark, input, options, /* whole= */ false).queryExecution().analyzed();
    FileIndex index = ((HadoopFsRelation) ((LogicalRelation) text).relation()).location();
    List<Path> read =
        Scala.list(index.listFiles(Scala.seq(List.of()), Scala.seq(List.of()))).stream()
            .flatMap(partition -> Scala.list(partition.files()).stream())
            .map(FileStatusWithMetadata::getPath)
            .toList();
    // A streaming sink's log leaves files out on purpose, and so do the user's filters.
    if (index instanceof InMemoryFileIndex
        && Stream.of("pathGlobFilter", "modifiedBefore", "modifiedAfter")
            .noneMatch(options::containsKey)) {
      requireAll(present, Set.copyOf(read));
    }
    return new InputFiles(
        Stream.concat(Stream.of(matches), present.stream()).map(FileStatus::getPath).toList(),
        read,
        read.stream()
            .filter(present.stream().map(FileStatus::getPath).collect(toSet())::contains)
            .findFirst()
            .orElse(present.get(0).getPath())
            .getName(),
        List.of(index.partitionSchema().fieldNames()));
  }

  private static void requireAll(List<FileStatus> present, Set<Path> read) {
    for (FileStatus file : present) {
      if (file.getLen() > 0 && !read.contains(file.getPath())) {
        throw new Mistake(
            "Spark would pass over %s, since it reads either one directory or its partitions (key=value). Name the files with a glob, or read them all, without partition columns, with --option recursiveFileLookup=true."
                .formatted(file.getPath()));
      }
    }
  }

  private static void collect(FileSystem system, Path place, List<FileStatus> into)
      throws IOException {
    for (FileStatus entry : system.listStatus(place)) {
      if (isHidden(entry)) {
        continue;
      }
      if (entry.isDirectory()) {
        collect(system, entry.getPath(), into);
      } else {
        into.add(entry);
      }
    }
  }

  private static boolean isHidden(FileStatus entry) {
    return entry.getPath().getName().matches("\\..*|_[^=]*");
  }
}
