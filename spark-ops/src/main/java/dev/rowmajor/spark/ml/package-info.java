/** Translates MLlib's fitted models, and reads their directories. */
@NullMarked
package dev.rowmajor.spark.ml;

import org.jspecify.annotations.NullMarked;
