package dev.rowmajor.kernels.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** A file on any file system, as the readers need it. */
public interface DataFile {
  /** A file that {@code java.nio} can reach. */
  static DataFile of(Path path) {
    return new LocalFile(path);
  }

  /** The path, as messages should show it. */
  String name();

  long length() throws IOException;

  /** A new stream that starts at {@code offset}. */
  InputStream open(long offset) throws IOException;

  /**
   * The file at a relative path, with slashes between its parts, from this file's directory. A
   * local file system refuses one that symbolic links lead away from this file.
   */
  DataFile sibling(String relativePath);
}
