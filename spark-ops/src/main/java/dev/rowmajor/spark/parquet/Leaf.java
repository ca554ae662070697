package dev.rowmajor.spark.parquet;

import dev.rowmajor.kernels.tensor.ElementType;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.spark.sql.types.DataType;

/**
 * One of a file's columns of numbers, or of arrays of them.
 *
 * @param number the SQL type of each value
 * @param presentLevel the definition level of a value that is there
 * @param slotLevel the lowest at which an entry is a value or a null in the place of one
 * @param parentLevel the lowest at which a struct around it is not null
 */
record Leaf(
    ColumnPath path,
    DataType number,
    ElementType stored,
    boolean repeated,
    int presentLevel,
    int slotLevel,
    int parentLevel) {}
