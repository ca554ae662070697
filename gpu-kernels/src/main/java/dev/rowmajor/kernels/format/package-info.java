/** ONNX's files and the translation of its operators; readers for safetensors and npy. */
@NullMarked
package dev.rowmajor.kernels.format;

import org.jspecify.annotations.NullMarked;
