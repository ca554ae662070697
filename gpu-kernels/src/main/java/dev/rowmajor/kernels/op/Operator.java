package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.List;
import java.util.function.Function;

/** A function on the tensors of one row: a schema, and a rule for its outputs' shapes. */
public interface Operator {
  /** An operator that runs only where a kernel is registered for it. */
  static Operator of(Schema schema, Function<Arguments, List<Shape>> shapes) {
    return new Operator() {
      @Override
      public Schema schema() {
        return schema;
      }

      @Override
      public List<Shape> shapes(Arguments arguments) {
        return shapes.apply(arguments);
      }
    };
  }

  Schema schema();

  /**
   * Checks the shapes of inputs that suit the schema, and gives those of the outputs. It is called
   * first with {@link Shape#FREE} for each length that only rows can tell, and again with each
   * row's own. Lengths may depend on those, but ranks and the number of outputs must not.
   */
  List<Shape> shapes(Arguments arguments);

  /** An input's shape, with any free length filled in that the other inputs leave no choice for. */
  default Shape expectedShape(Arguments arguments, int input) {
    return arguments.shape(input);
  }

  /** Refuses a number of inputs that it does not take. */
  default void checkInputCount(int count) {
    schema().checkInputCount(count);
  }

  /** Checks a call, and gives its outputs' types. */
  default List<TensorType> infer(Arguments arguments) {
    return schema().infer(arguments, () -> shapes(arguments));
  }

  /** About how many arithmetic operations a row costs. It decides whether a GPU is worth a trip. */
  default double operations(Arguments arguments) {
    return shapes(arguments).stream().mapToDouble(Shape::knownSize).sum();
  }

  default String name() {
    return schema().name();
  }
}
