package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.spark.column.ColumnType;
import dev.rowmajor.spark.column.TensorReader;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NullType;

/** An argument that holds a tensor, and what analysis can tell about it. */
record Argument(Expression expression, ColumnType type) {
  private static final int MAX_NAME_LENGTH = 120;

  /** Checks that an expression's type can hold a tensor. */
  static Argument of(String function, Expression expression) {
    Optional<ColumnType> type = ColumnType.of(expression.dataType());
    if (type.isEmpty()) {
      throw new KernelException(
          ErrorCode.TYPE_MISMATCH,
          ("%s: %s has type %s, but must be a number, an array of numbers or an MLlib vector;"
                  + " cast it, or select one of its fields")
              .formatted(function, nameOf(expression), expression.dataType().simpleString()));
    }
    return new Argument(expression, type.get());
  }

  /** A short name for messages and default column names. */
  static String nameOf(Expression expression) {
    String name = expression instanceof NamedExpression named ? named.name() : expression.sql();
    return StringUtils.abbreviate(name, MAX_NAME_LENGTH);
  }

  String name() {
    return nameOf(expression);
  }

  void requireCastTo(ElementType element) {
    if (!type.canFeed(element)) {
      throw new KernelException(
          ErrorCode.TYPE_MISMATCH,
          "expects %s, but %s has type %s; cast it to %s"
              .formatted(
                  element,
                  name(),
                  expression.dataType().simpleString(),
                  element.isFloat() ? "numbers" : element.isInteger() ? "integers" : "booleans"));
    }
  }

  boolean isUntypedNull() {
    return expression.dataType() instanceof NullType;
  }

  /** Whether it is the same for every row because it reads no column. */
  boolean isConstant() {
    return expression instanceof TensorLiteral
        || expression.foldable()
        || (expression instanceof TensorCall call
            && call.arguments().stream().allMatch(inner -> of(name(), inner).isConstant()));
  }

  /** The values of a tensor constant, or of a literal that is not null. */
  Optional<Tensor> constant(ElementType element) {
    if (expression instanceof TensorLiteral literal) {
      return Optional.of(literal.tensor().cast(element));
    }
    return Optional.ofNullable(expression.foldable() ? expression.eval(null) : null)
        .map(value -> TensorReader.read(value, expression.dataType(), element));
  }

  /** The shape, with a free length wherever only the rows can tell. */
  Shape shape() {
    if (expression instanceof TensorCall call) {
      return call.output().orElseThrow().type().shape();
    }
    if (expression instanceof TensorLiteral literal) {
      return literal.tensor().shape();
    }
    if (type.rank() == 1 && expression instanceof CreateArray array) {
      return Shape.of(array.children().size());
    }
    if (type.rank() == 1 && expression instanceof Literal literal && literal.value() != null) {
      return type.vector() ? type.shape() : Shape.of(((ArrayData) literal.value()).numElements());
    }
    if (type.vector()
        && expression instanceof AttributeReference column
        && column.metadata().contains("ml_attr")) {
      // MLlib's transformers record the size of the vectors that they make.
      Metadata group = column.metadata().getMetadata("ml_attr");
      if (group.contains("num_attrs")) {
        return Shape.of(Math.toIntExact(group.getLong("num_attrs")));
      }
    }
    return type.shape();
  }
}
