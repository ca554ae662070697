package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.op.Arguments;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A definition for one call's inputs: each statement's ranges, and each tensor's shape. */
final class Binding {
  private final Sizes sizes = new Sizes();
  private final Map<String, Shape> shapes = new HashMap<>();
  private final List<Loops> loops = new ArrayList<>();
  private final Syntax.Def definition;

  Binding(Syntax.Def definition, List<Statement> statements, Arguments arguments) {
    this.definition = definition;
    checkInputCount(definition, arguments.types().size());
    for (int position = 0; position < arguments.types().size(); position++) {
      Syntax.Declaration input = definition.inputs().get(position);
      bindInput(input, arguments.types().get(position));
      Tensor constant = arguments.constants().get(position);
      if (constant != null && input.dims().isEmpty() && constant.element().isInteger()) {
        sizes.fixScalar(input.name().text(), constant.getLong(0));
      }
    }
    // A later input may settle a size that an earlier one left free.
    definition.inputs().forEach(input -> shapes.put(input.name().text(), declaredShape(input)));
    statements.forEach(this::bindStatement);
  }

  static void checkInputCount(Syntax.Def definition, int count) {
    if (count != definition.inputs().size()) {
      throw Resolver.arity(
          definition.name(), definition.name(), definition.inputs().size(), "input", count);
    }
  }

  List<Loops> loops() {
    return loops;
  }

  List<Shape> outputShapes() {
    return definition.outputs().stream()
        .map(out -> Objects.requireNonNull(shapes.get(out.name().text())))
        .toList();
  }

  private void bindInput(Syntax.Declaration input, TensorType given) {
    ElementType element = input.element().orElseThrow();
    if (given.element() != element) {
      throw input
          .name()
          .error(
              ErrorCode.TYPE_MISMATCH,
              "%s must be %s, but is %s".formatted(input.name(), element, given.element()));
    } else if (given.shape().rank() != input.dims().size()) {
      throw input
          .name()
          .error(
              ErrorCode.SHAPE_MISMATCH,
              "%s must have rank %s, but is %s"
                  .formatted(input.name(), input.dims().size(), given));
    }
    sizes.unify(input, given.shape(), dim -> dim);
  }

  private void bindStatement(Statement statement) {
    Span target = statement.target();
    Optional<Syntax.Declaration> typed =
        definition.outputs().stream()
            .filter(
                output ->
                    output.element().isPresent() && output.name().text().equals(target.text()))
            .findFirst();
    Optional<Shape> earlier = Optional.ofNullable(shapes.get(target.text()));
    Optional<Shape> declared =
        typed
            .filter(output -> output.dims().stream().allMatch(dim -> sizes.length(dim).isPresent()))
            .map(this::declaredShape);
    Loops inferred = RangeInference.infer(statement, sizes, shapes, earlier.or(() -> declared));
    Shape shape = inferred.shape(statement.left());
    if (earlier.isPresent() && !earlier.get().agreesWith(shape)) {
      throw target.error(
          ErrorCode.SHAPE_MISMATCH,
          "%s is %s, but this statement would make it %s".formatted(target, earlier.get(), shape));
    }
    typed.ifPresent(output -> sizes.unify(output, shape, dim -> target));
    shapes.put(target.text(), typed.map(this::declaredShape).or(() -> earlier).orElse(shape));
    loops.add(inferred);
  }

  Shape declaredShape(Syntax.Declaration declared) {
    try {
      return sizes.shape(declared);
    } catch (KernelException tooLarge) {
      throw declared.name().error(tooLarge.code(), tooLarge.detail());
    }
  }
}
