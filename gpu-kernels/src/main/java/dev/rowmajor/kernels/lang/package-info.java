/**
 * The comprehension language: its parser, type checker, range inference and lowering to a graph.
 */
@NullMarked
package dev.rowmajor.kernels.lang;

import org.jspecify.annotations.NullMarked;
