package dev.rowmajor.kernels.graph;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.DefinedOperator;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Schema;
import dev.rowmajor.kernels.op.SchemaBuilder;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;
import java.util.function.Consumer;

/** Gives its integers back, and fails each row that has one outside {@code low} to {@code high}. */
public record InRange(Schema schema) implements Composite {
  /** Its {@code complaint} has a {@link #VALUE} wherever the message shows the value at fault. */
  public static final InRange INSTANCE =
      new InRange(schema("in_range").attribute("complaint: string").build().internal("check"));

  public static final String VALUE = "\0";

  private static final Operator OFFENDER =
      new Offender(schema("offender").build().internal("check"));

  private static SchemaBuilder schema(String name) {
    return Schema.named(name)
        .inputs("x: int64")
        .outputs("y: int64")
        .attribute("low: int")
        .attribute("high: int");
  }

  static KernelException complaint(Attributes attributes, long value) {
    return new KernelException(
        ErrorCode.OUT_OF_RANGE, attributes.text("complaint").replace(VALUE, Check.show(value)));
  }

  @Override
  public List<Shape> shapes(Arguments arguments) {
    return List.of(arguments.shape(0));
  }

  @Override
  public List<Value> expand(Call call, Consumer<Check> checks) {
    Attributes given = call.attributes();
    Attributes bounds =
        Attributes.of("low", given.integer("low")).with("high", given.integer("high"));
    checks.accept(
        new Check(new Call(OFFENDER, call.operands(), bounds), value -> complaint(given, value)));
    return call.operands();
  }

  private record Offender(Schema schema) implements DefinedOperator {
    @Override
    public Shape shape(Arguments arguments) {
      return Shape.of();
    }

    @Override
    public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
      List<Axis> axes = Axis.over(operands.get(0).shape());
      Expr x = operands.get(0).at(Index.of(axes));
      Expr passed = x.literal(Double.POSITIVE_INFINITY);
      Expr outside =
          x.apply(Primitive.LESS, bound(attributes, "low"))
              .apply(Primitive.OR, bound(attributes, "high").apply(Primitive.LESS, x));
      return outside
          .select(x.apply(Primitive.MIN, passed.plus(-1)), passed)
          .reduce(Reducer.MIN, axes);
    }

    /** As a size where it can be, so that tables of all lengths share one kernel. */
    private static Expr bound(Attributes attributes, String name) {
      long value = attributes.integer(name);
      return value == (int) value
          ? new Expr.Size((int) value).cast(ElementType.INT64)
          : new Expr.Literal(ElementType.INT64, (double) value);
    }
  }
}
