/**
 * Whole models: what stands at the edges of their graphs, and the rewrites that importers apply.
 */
@NullMarked
package dev.rowmajor.kernels.model;

import org.jspecify.annotations.NullMarked;
