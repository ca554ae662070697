package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Mapping;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** An operator that maps values one by one, with NumPy's broadcasting. It can fuse after others. */
public final class Elementwise implements DefinedOperator {
  private final Schema schema;
  private final Mapping mapping;
  private final BiFunction<List<Expr>, Attributes, Expr> formula;

  /** An operator whose {@code formula} gives the result for one value of each input. */
  public Elementwise(
      Schema schema, Mapping mapping, BiFunction<List<Expr>, Attributes, Expr> formula) {
    this.schema = schema;
    this.mapping = mapping;
    this.formula = formula;
  }

  static Elementwise unary(String name, UnaryOperator<Expr> formula) {
    return unary(Schema.floats(name, "x"), (x, attributes) -> formula.apply(x));
  }

  static Elementwise unary(SchemaBuilder schema, BiFunction<Expr, Attributes, Expr> formula) {
    return new Elementwise(
        schema.build(), Mapping.DEFAULT, (x, attributes) -> formula.apply(x.get(0), attributes));
  }

  static Elementwise binary(String name, BinaryOperator<Expr> formula) {
    return new Elementwise(
        Schema.floats(name, "a", "b").build(),
        Mapping.DEFAULT,
        (x, attributes) -> formula.apply(x.get(0), x.get(1)));
  }

  /** The result for one value of each operand. */
  public Expr apply(List<Expr> values, Attributes attributes) {
    return formula.apply(values, attributes);
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Mapping mapping() {
    return mapping;
  }

  @Override
  public Shape shape(Arguments arguments) {
    Shape shape = Shape.of();
    for (TensorType operand : arguments.types()) {
      Optional<Shape> wider = shape.broadcast(operand.shape());
      if (wider.isEmpty()) {
        throw schema.error(
            ErrorCode.SHAPE_MISMATCH,
            "shapes %s and %s do not broadcast".formatted(shape, operand.shape()));
      }
      shape = wider.get();
    }
    return shape;
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    return apply(operands.stream().map(operand -> operand.at(at)).toList(), attributes);
  }
}
