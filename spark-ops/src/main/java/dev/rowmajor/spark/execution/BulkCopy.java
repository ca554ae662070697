package dev.rowmajor.spark.execution;

import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.spark.executor.Routine;
import dev.rowmajor.spark.shim.JavaExpression;
import dev.rowmajor.spark.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarRow;
import org.jspecify.annotations.Nullable;

/**
 * Turns a result that is a view of a column into {@link UnsafeArrayData}, which Spark writes to a
 * row in one piece. It would read the view through a virtual call for each value, at 8 ns apiece.
 */
public final class BulkCopy extends JavaExpression {
  /** For fewer values, the copy's allocation costs more than the calls. */
  private static final int MIN_LENGTH = 16;

  private final Expression child;

  /** Public because Catalyst copies nodes by reflection. */
  public BulkCopy(Expression child) {
    this.child = child;
  }

  /** Whether a call's results are wide enough to gain. */
  public static boolean pays(Routine routine) {
    return routine.graph().outputs().stream()
        .map(output -> output.value().shape())
        .anyMatch(
            shape ->
                shape.rank() > 0 && (shape.dim(-1) == Shape.FREE || shape.dim(-1) >= MIN_LENGTH));
  }

  @Override
  public @Nullable Object eval(@Nullable InternalRow row) {
    return child.eval(row);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode input = child.genCode(context);
    Class<?> view = dataType() instanceof ArrayType ? ColumnarArray.class : ColumnarRow.class;
    String code =
        "%1$s %2$s = %3$s; if (!(%4$s) && %2$s instanceof %5$s) %2$s = %2$s.copy();"
            .formatted(
                result.value().javaType().getName(),
                result.value(),
                input.value(),
                input.isNull(),
                view.getName());
    return new ExprCode(
        input.code().$plus(new CodeBlock(Scala.seq(List.of(code)), Scala.seq(List.of()))),
        input.isNull(),
        result.value());
  }

  @Override
  public DataType dataType() {
    return child.dataType();
  }

  @Override
  public boolean nullable() {
    return child.nullable();
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  protected List<Object> fields() {
    return List.of(child);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new BulkCopy(children.get(0));
  }
}
