package dev.rowmajor.spark.execution;

import dev.rowmajor.spark.shim.Scala;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.reflect.ClassTag$;

/** What a Scala case class would give an operator with one input, whose partitions it maps. */
public abstract class UnaryExec extends SparkPlan {
  interface PartitionMapper<T>
      extends Function<scala.collection.Iterator<T>, Iterator<T>>, Serializable {}

  final SparkPlan child;

  UnaryExec(SparkPlan child) {
    this.child = child;
  }

  /** The arguments of the public constructor, through which Catalyst copies and compares nodes. */
  abstract List<Object> fields();

  abstract SparkPlan withChild(SparkPlan other);

  static <T> RDD<T> mapPartitions(RDD<T> input, Class<T> type, PartitionMapper<T> mapper) {
    return input.mapPartitionsInternal(
        (Function1<scala.collection.Iterator<T>, scala.collection.Iterator<T>> & Serializable)
            partition -> Scala.iterator(mapper.apply(partition)),
        true,
        ClassTag$.MODULE$.apply(type));
  }

  @Override
  public final scala.collection.immutable.List<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  // Each Scala version overrides one of these two.
  @SuppressWarnings("MissingOverride")
  public final SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> nodes) {
    return withChild(nodes.head());
  }

  @SuppressWarnings("MissingOverride")
  public final SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> nodes) {
    return withChild(nodes.head());
  }

  @Override
  public final int productArity() {
    return fields().size();
  }

  @Override
  public final Object productElement(int index) {
    return fields().get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof UnaryExec that && canEqual(that) && fields().equals(that.fields());
  }

  @Override
  public final int hashCode() {
    return fields().hashCode();
  }
}
