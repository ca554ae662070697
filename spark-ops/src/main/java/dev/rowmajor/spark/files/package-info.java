/** Reads and caches models and tensors from Hadoop's file systems, and saves models. */
@NullMarked
package dev.rowmajor.spark.files;

import org.jspecify.annotations.NullMarked;
