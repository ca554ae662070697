package dev.rowmajor.spark.shim;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** What a Scala case class would give an expression. */
public abstract class JavaExpression extends Expression implements Serializable {
  /** The arguments of the public constructor, through which Catalyst copies and compares nodes. */
  protected abstract List<Object> fields();

  protected Expression withChildren(List<Expression> children) {
    return this;
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return Scala.seq(List.of());
  }

  // Each Scala version overrides one of these two.
  @SuppressWarnings("MissingOverride")
  public final Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> nodes) {
    return withChildren(Scala.list(nodes));
  }

  @SuppressWarnings("MissingOverride")
  public final Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> nodes) {
    return withChildren(Scala.list(nodes));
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
    return other instanceof JavaExpression that && canEqual(that) && fields().equals(that.fields());
  }

  @Override
  public final int hashCode() {
    return fields().hashCode();
  }
}
