package dev.rowmajor.spark.execution;

import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import scala.Enumeration;

/**
 * Tells Spark that a task may give other bits when it is run again. A shuffle could then send a row
 * elsewhere, so Spark must not mix the outputs of two attempts at a stage.
 */
final class IndeterminateRdd<T> extends RDD<T> {
  IndeterminateRdd(RDD<T> rows) {
    super(rows, rows.elementClassTag());
  }

  @Override
  public Partition[] getPartitions() {
    return firstParent(elementClassTag()).partitions();
  }

  @Override
  public scala.collection.Iterator<T> compute(Partition partition, TaskContext task) {
    return firstParent(elementClassTag()).iterator(partition, task);
  }

  @Override
  public Enumeration.Value getOutputDeterministicLevel() {
    return DeterministicLevel.INDETERMINATE();
  }
}
