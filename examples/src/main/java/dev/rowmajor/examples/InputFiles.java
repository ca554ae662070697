package dev.rowmajor.examples;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * What {@code --input} names.
 *
 * @param matches the files and directories that its pattern stands for
 * @param files the data files among and under those, of which there is at least one
 */
record InputFiles(List<Path> matches, List<Entry> files) {
  /** A file, and the names of the directories that lead to it from its match. */
  record Entry(Path path, List<String> folders) {
    private List<String> partitionColumns() {
      return folders.stream().map(name -> name.substring(0, name.indexOf('=') + 1)).toList();
    }
  }

  static InputFiles of(String input, Configuration hadoop) throws IOException {
    FileSystem system = new Path(input).getFileSystem(hadoop);
    FileStatus[] matches =
        Objects.requireNonNullElse(system.globStatus(new Path(input)), new FileStatus[0]);
    List<Entry> files = new ArrayList<>();
    for (FileStatus match : matches) {
      collect(system, match.getPath(), List.of(), files);
    }
    if (files.isEmpty()) {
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
    return new InputFiles(Stream.of(matches).map(FileStatus::getPath).toList(), files);
  }

  List<Path> places() {
    return Stream.concat(matches.stream(), files.stream().map(Entry::path)).toList();
  }

  String firstName() {
    return files.get(0).path().getName();
  }

  boolean isSeveral() {
    return files.size() > 1;
  }

  boolean isPartitioned() {
    return files.get(0).folders().stream().anyMatch(name -> name.contains("="));
  }

  boolean hasPartition(String column) {
    return files.get(0).partitionColumns().contains(column + "=");
  }

  /** Refuses a layout of which Spark would read only a part, and say nothing. */
  void requireRegular() {
    for (Entry file : files) {
      List<String> columns = file.partitionColumns();
      if (columns.contains("") || !columns.equals(files.get(0).partitionColumns())) {
        throw new Mistake(
            "the input's subdirectories are not all partitions (key=value) at one depth, so Spark would pass over files: see %s. To read every file, pass --option recursiveFileLookup=true."
                .formatted(file.path()));
      }
    }
  }

  private static void collect(FileSystem system, Path place, List<String> folders, List<Entry> into)
      throws IOException {
    for (FileStatus entry : system.listStatus(place)) {
      String name = entry.getPath().getName();
      if (name.startsWith(".") || (name.startsWith("_") && !name.contains("="))) {
        continue;
      }
      if (entry.isDirectory()) {
        collect(
            system,
            entry.getPath(),
            Stream.concat(folders.stream(), Stream.of(name)).toList(),
            into);
      } else {
        into.add(new Entry(entry.getPath(), folders));
      }
    }
  }
}
