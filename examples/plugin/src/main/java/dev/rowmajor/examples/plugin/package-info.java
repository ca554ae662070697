/** A plugin to copy. docs/kernels.md walks through it. */
@NullMarked
package dev.rowmajor.examples.plugin;

import org.jspecify.annotations.NullMarked;
