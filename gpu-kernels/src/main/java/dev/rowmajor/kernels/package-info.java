/**
 * The entry points: {@code Predictor} for a model, {@code Dispatcher} for a graph, and {@code
 * Plugin}.
 */
@NullMarked
package dev.rowmajor.kernels;

import org.jspecify.annotations.NullMarked;
