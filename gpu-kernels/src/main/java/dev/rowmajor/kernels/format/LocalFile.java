package dev.rowmajor.kernels.format;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;

/** A file reached through {@code java.nio}. */
record LocalFile(Path path) implements DataFile {
  @Override
  public String name() {
    return path.toString();
  }

  @Override
  public long length() throws IOException {
    if (Files.isDirectory(path)) {
      throw new KernelException(ErrorCode.UNREADABLE_FILE, "is a directory, not a file");
    }
    return Files.size(path);
  }

  @Override
  public InputStream open(long offset) throws IOException {
    SeekableByteChannel channel = Files.newByteChannel(path);
    try {
      return Channels.newInputStream(channel.position(offset));
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  @Override
  public DataFile sibling(String relativePath) {
    try {
      Path sibling = path.resolveSibling(relativePath);
      if (Files.exists(sibling) && !isBeside(sibling.toRealPath())) {
        throw Refusals.malformed(
            "the side file "
                + Refusals.quote(relativePath)
                + " is a link to outside the model's directory; copy it there instead");
      }
      return new LocalFile(sibling);
    } catch (IOException e) {
      throw new KernelException(
          ErrorCode.UNREADABLE_FILE,
          "the side file %s cannot be read: %s".formatted(Refusals.quote(relativePath), e),
          e);
    } catch (InvalidPathException e) {
      throw new KernelException(ErrorCode.UNREADABLE_FILE, e.getReason(), e);
    }
  }

  /** In Hugging Face's cache, a model and its side files are all links into one other directory. */
  private boolean isBeside(Path real) throws IOException {
    return real.startsWith(path.toAbsolutePath().resolveSibling(".").toRealPath())
        || Objects.equals(real.getParent(), path.toRealPath().getParent());
  }
}
