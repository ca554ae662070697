package dev.rowmajor.kernels.format;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.Optional;

/** Reads tensors from safetensors and NumPy {@code .npy} files, told apart by their content. */
public final class TensorFiles {
  private TensorFiles() {}

  /**
   * Reads one tensor, and no other's bytes. Half-precision floats widen to float32, and integers
   * and booleans to int64.
   *
   * @param name which tensor of a safetensors file; not needed if the file holds only one
   * @throws KernelException naming the file and the cause, if the tensor cannot be read
   */
  public static Tensor read(DataFile file, Optional<String> name) {
    return Refusals.reading(
        file,
        () -> {
          long fileBytes = file.length();
          Signature signature = Signature.of(file, fileBytes);
          return switch (signature) {
            case SAFETENSORS -> Safetensors.read(file, fileBytes, name);
            case NPY -> Npy.read(file, fileBytes, name);
            default -> throw signature.refusal();
          };
        });
  }
}
