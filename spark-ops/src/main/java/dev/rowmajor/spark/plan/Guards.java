package dev.rowmajor.spark.plan;

import dev.rowmajor.spark.expression.EdgeExpression;
import dev.rowmajor.spark.expression.TensorCall;
import dev.rowmajor.spark.tree.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayJoin;
import org.apache.spark.sql.catalyst.expressions.ArraysZip;
import org.apache.spark.sql.catalyst.expressions.BinaryExpression;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.ConcatWs;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateMap;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FormatString;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.HashExpression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.expressions.QuaternaryExpression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.expressions.Sequence;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.TernaryExpression;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.objects.InvokeLike;

/**
 * Knows for which rows an expression evaluates each of its children. Where that is not known, a
 * call may be guarded against rows that it cannot score, so it must not be computed ahead.
 */
final class Guards {
  private static final List<Class<?>> ONLY_FIRST =
      List.of(ConditionalExpression.class, And.class, Or.class, In.class);

  private static final List<Class<?>> ALL =
      List.of(
          TensorCall.class,
          EdgeExpression.class,
          UnaryExpression.class,
          BinaryExpression.class,
          TernaryExpression.class,
          QuaternaryExpression.class,
          CreateArray.class,
          CreateMap.class,
          CreateNamedStruct.class,
          Concat.class,
          ConcatWs.class,
          FormatString.class,
          HashExpression.class,
          ArraysZip.class,
          ArrayJoin.class,
          Sequence.class,
          Greatest.class,
          Least.class,
          InvokeLike.class,
          ScalaUDF.class,
          PythonUDF.class,
          SortOrder.class,
          Generator.class,
          AggregateFunction.class);

  private Guards() {}

  /** How many of the first children are unguarded. Of an unknown expression, none is. */
  static int unguardedChildren(Expression parent) {
    if (parent instanceof AggregateExpression aggregate) {
      return aggregate.filter().isEmpty() ? 1 : 0;
    }
    if (parent instanceof HigherOrderFunction function) {
      return function.arguments().size();
    }
    if (Trees.isAny(parent, ONLY_FIRST)) {
      return 1;
    }
    boolean all = !(parent instanceof TryEval) && Trees.isAny(parent, ALL);
    return all ? parent.children().size() : 0;
  }

  /** Whether it evaluates tests in order until one {@link #decides}, and then at most a branch. */
  static boolean isConditional(Expression parent) {
    return hasBranches(parent)
        || parent instanceof And
        || parent instanceof Or
        || parent instanceof Coalesce;
  }

  /** Whether a child is evaluated only when the test just before it has decided. */
  static boolean isBranch(Expression conditional, int child) {
    return hasBranches(conditional) && child % 2 == 1;
  }

  /** Whether the value of one of a conditional's tests spares it the later ones. Never null. */
  static Expression decides(Expression conditional, Expression test) {
    if (conditional instanceof Coalesce) {
      return new IsNotNull(test);
    }
    return conditional instanceof And
        ? new EqualNullSafe(test, Literal.FalseLiteral())
        : isTrue(test);
  }

  static Expression isTrue(Expression test) {
    return new EqualNullSafe(test, Literal.TrueLiteral());
  }

  /** A value for the rows that pass a gate, and null for the others. */
  static Expression under(Expression gate, Expression value) {
    return gate.equals(Literal.TrueLiteral())
        ? value
        : new If(gate, value, new Literal(null, value.dataType()));
  }

  static boolean readsCurrentFile(Expression expression) {
    return expression instanceof InputFileName
        || expression instanceof InputFileBlockStart
        || expression instanceof InputFileBlockLength;
  }

  private static boolean hasBranches(Expression parent) {
    return parent instanceof If || parent instanceof CaseWhen;
  }
}
