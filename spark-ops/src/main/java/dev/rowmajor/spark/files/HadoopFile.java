package dev.rowmajor.spark.files;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.format.DataFile;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;

/** A file on any Hadoop file system. It notes the version of itself and of each sibling used. */
final class HadoopFile implements DataFile {
  /**
   * What tells one content of a file from the next, short of reading it.
   *
   * @param identity a local file's inode and change time, which give away a replacement that keeps
   *     the length and the modification time, as {@code cp -p} can
   */
  record Version(long length, long modifiedMillis, Map<String, Object> identity) {
    static Version of(Path path, Configuration configuration) throws IOException {
      FileStatus status;
      try {
        status = path.getFileSystem(configuration).getFileStatus(path);
      } catch (FileNotFoundException missing) {
        throw (IOException) new NoSuchFileException(path.toString()).initCause(missing);
      }
      if (status.isDirectory()) {
        throw new FileNotFoundException(path + " is a directory");
      }
      boolean hasInode =
          isLocal(path) && FileSystems.getDefault().supportedFileAttributeViews().contains("unix");
      return new Version(
          status.getLen(),
          status.getModificationTime(),
          hasInode ? Files.readAttributes(local(path), "unix:ino,ctime") : Map.of());
    }
  }

  private final Path path;
  private final Configuration configuration;
  private final Map<Path, Version> versions;

  HadoopFile(Path path, Configuration configuration, Map<Path, Version> versions) {
    this.path = path;
    this.configuration = configuration;
    this.versions = versions;
  }

  @Override
  public String name() {
    return path.toString();
  }

  @Override
  public long length() throws IOException {
    return version().length();
  }

  @Override
  public InputStream open(long offset) throws IOException {
    // Noted first, so that a change during the read makes the result look stale, never fresh.
    version();
    FSDataInputStream stream = path.getFileSystem(configuration).open(path);
    try {
      stream.seek(offset);
      return stream;
    } catch (IOException failure) {
      stream.close();
      throw failure;
    }
  }

  @Override
  public DataFile sibling(String relativePath) {
    if (isLocal(path)) {
      // Hadoop follows links unseen. This refuses those that lead out of the directory.
      DataFile.of(local(path)).sibling(relativePath);
    }
    // Given in parts, so that a colon in the name is not read as a scheme.
    Path relative = new Path(null, null, relativePath);
    return new HadoopFile(new Path(path.getParent(), relative), configuration, versions);
  }

  /** The names in this directory, or none if it is not one. */
  List<String> contents() {
    try {
      FileSystem files = path.getFileSystem(configuration);
      return files.getFileStatus(path).isDirectory()
          ? Stream.of(files.listStatus(path)).map(entry -> entry.getPath().getName()).toList()
          : List.of();
    } catch (IOException unreadable) {
      // Reading it as a file reports the cause.
      return List.of();
    }
  }

  HadoopFile child(String name) {
    return new HadoopFile(new Path(path, name), configuration, versions);
  }

  /** Notes the versions of all files under this directory, for a reader that takes its path. */
  Path withAllFiles() {
    try {
      RemoteIterator<LocatedFileStatus> files =
          path.getFileSystem(configuration).listFiles(path, true);
      while (files.hasNext()) {
        new HadoopFile(files.next().getPath(), configuration, versions).version();
      }
      return path;
    } catch (IOException failure) {
      throw new KernelException(
          ErrorCode.UNREADABLE_FILE, path + ": cannot be read: " + failure, failure);
    }
  }

  private static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  private static java.nio.file.Path local(Path path) {
    return new File(path.toUri().getPath()).toPath();
  }

  private Version version() throws IOException {
    Version version = versions.get(path);
    if (version == null) {
      version = Version.of(path, configuration);
      versions.put(path, version);
    }
    return version;
  }
}
