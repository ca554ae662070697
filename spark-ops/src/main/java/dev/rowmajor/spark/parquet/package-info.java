/**
 * The tensor scan: decodes the pages of the Parquet columns that feed calls, beside Spark's reader.
 */
@NullMarked
package dev.rowmajor.spark.parquet;

import org.jspecify.annotations.NullMarked;
