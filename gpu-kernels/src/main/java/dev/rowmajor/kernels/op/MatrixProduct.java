package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Axis;
import dev.rowmajor.kernels.loop.Expr;
import dev.rowmajor.kernels.loop.Index;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** {@code dense} and {@code matmul}: NumPy's product, with transposes and a bias per column. */
public final class MatrixProduct implements DefinedOperator {
  private final Schema schema;
  private final BiFunction<List<Shape>, Attributes, ProductForm> reader;

  private MatrixProduct(Schema schema, BiFunction<List<Shape>, Attributes, ProductForm> reader) {
    this.schema = schema;
    this.reader = reader;
  }

  static MatrixProduct matmul() {
    return new MatrixProduct(
        Schema.floats("matmul", "a", "b", "bias?")
            .attribute("transpose_a: bool = false")
            .attribute("transpose_b: bool = false")
            .build(),
        (shapes, attributes) ->
            new ProductForm(
                shapes.get(0),
                attributes.flag("transpose_a"),
                shapes.get(1),
                attributes.flag("transpose_b")));
  }

  static MatrixProduct dense() {
    Schema schema =
        Schema.floats("dense", "x", "weight", "bias?")
            .attribute("transpose_weight: bool = false")
            .build();
    return new MatrixProduct(
        schema,
        (shapes, attributes) -> {
          Shape x = shapes.get(0);
          Shape weight = shapes.get(1);
          if (weight.rank() != 2) {
            throw schema.error(
                ErrorCode.SHAPE_MISMATCH,
                "weight must be a matrix [outputs, inputs], but is " + weight);
          }
          return new ProductForm(x, false, weight, !attributes.flag("transpose_weight"));
        });
  }

  /** The operands' roles and sizes, for types that passed {@link #infer}. */
  public ProductForm form(List<TensorType> operands, Attributes attributes) {
    return reader.apply(operands.stream().map(TensorType::shape).toList(), attributes);
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Shape expectedShape(Arguments arguments, int input) {
    ProductForm form = form(arguments.types(), arguments.attributes());
    Shape shape = arguments.shape(input);
    boolean depthIsLast =
        shape.rank() == 1 || (input == 0 ? !form.transposeLeft() : form.transposeRight());
    int depthAxis = shape.rank() - (depthIsLast ? 1 : 2);
    return shape.fill(
        axis ->
            axis == depthAxis && input < 2
                ? Math.max(form.depth(), form.rightDepth())
                : Shape.FREE);
  }

  @Override
  public double operations(Arguments arguments) {
    return 2.0
        * shape(arguments).knownSize()
        * form(arguments.types(), arguments.attributes()).knownDepth();
  }

  @Override
  public Shape shape(Arguments arguments) {
    List<TensorType> operands = arguments.types();
    List<String> names = schema.inputs().stream().map(Parameter::name).toList();
    for (int index = 0; index < 2; index++) {
      if (operands.get(index).shape().rank() == 0) {
        throw mismatch("%s must be an array, but is a single number".formatted(names.get(index)));
      }
    }
    ProductForm form = form(operands, arguments.attributes());
    if (!Shape.agree(form.depth(), form.rightDepth())) {
      throw mismatch(
          "%s is %s, which expects %d values along the inner axis, but %s is %s and has %d"
              .formatted(
                  names.get(1),
                  form.right(),
                  form.rightDepth(),
                  names.get(0),
                  form.left(),
                  form.depth()));
    }
    Optional<Shape> batch = form.left().dropLast(2).broadcast(form.right().dropLast(2));
    if (batch.isEmpty()) {
      throw mismatch(
          "the leading axes of %s and %s do not broadcast".formatted(form.left(), form.right()));
    }
    Shape bias = Shape.of(form.columns());
    if (operands.size() > 2 && !operands.get(2).shape().agreesWith(bias)) {
      throw mismatch(
          "%s is %s, so bias must be %s, one value an output, but is %s"
              .formatted(names.get(1), form.right(), bias, operands.get(2).shape()));
    }
    Shape result = form.left().rank() > 1 ? batch.get().append(form.rows()) : batch.get();
    return form.right().rank() > 1 ? result.append(form.columns()) : result;
  }

  @Override
  public Expr define(List<Index> at, List<Operand> operands, Attributes attributes) {
    ProductForm form = form(operands.stream().map(Operand::type).toList(), attributes);
    List<Index> batch = new ArrayList<>(at);
    Index column = form.right().rank() > 1 ? batch.remove(batch.size() - 1) : Index.ZERO;
    Index row = form.left().rank() > 1 ? batch.remove(batch.size() - 1) : Index.ZERO;
    Axis depth = new Axis(form.depth());
    Index inner = Index.of(depth);
    Expr left = element(operands.get(0), batch, row, inner, !form.transposeLeft());
    Expr right = element(operands.get(1), batch, column, inner, form.transposeRight());
    Expr sum = left.times(right).reduce(Reducer.SUM, List.of(depth));
    return operands.size() > 2 ? sum.plus(operands.get(2).at(List.of(column))) : sum;
  }

  private static Expr element(
      Operand matrix, List<Index> batch, Index outer, Index inner, boolean innerIsLast) {
    List<Index> subscripts = new ArrayList<>(batch);
    subscripts.addAll(
        innerIsLast || matrix.shape().rank() == 1 ? List.of(outer, inner) : List.of(inner, outer));
    return matrix.at(subscripts);
  }

  private RuntimeException mismatch(String problem) {
    return schema.error(ErrorCode.SHAPE_MISMATCH, problem);
  }
}
