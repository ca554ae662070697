package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.loop.Operand;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Elementwise;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Recognises a term that only maps whole tensors value by value. As an elementwise call it can fuse
 * after the kernel that feeds it, and a product can take its bias and its ReLU.
 */
final class Pointwise {
  private final Emitter emitter;
  private final Loops loops;

  /** The terms whose values are at hand as tensors, in the order they are met. */
  private final List<Map.Entry<Term, Value>> leaves = new ArrayList<>();

  private Pointwise(Emitter emitter) {
    this.emitter = emitter;
    this.loops = emitter.loops;
  }

  /** The term at each point of the left-hand indices, if it is of that kind. */
  static Optional<Value> lower(Emitter emitter, Term term) {
    Pointwise pointwise = new Pointwise(emitter);
    int rank = emitter.loops.statement().left().size();
    return pointwise.gather(term)
            && pointwise.leaves.stream()
                .anyMatch(leaf -> leaf.getValue().type().shape().rank() == rank)
        ? Optional.of(pointwise.call(term))
        : Optional.empty();
  }

  /** A binary operation on two tensors of the left-hand shape. */
  static Value combine(Emitter emitter, Reducer reducer, Value kept, Value folded) {
    if (reducer == Reducer.SUM && takesEpilogue(emitter, kept, folded)) {
      return Call.of(Operators.ADD, kept, folded);
    }
    ElementType type = kept.type().element();
    // Bools have no order of their own.
    ElementType ordered = type.wider(ElementType.INT32);
    Operator step =
        new Elementwise(
            emitter.schema("", type),
            emitter.mapping,
            (x, attributes) ->
                x.get(0).cast(ordered).apply(reducer.step(), x.get(1).cast(ordered)).cast(type));
    return Call.of(step, kept, folded);
  }

  private boolean gather(Term term) {
    Optional<Value> leaf = leaf(term);
    if (leaf.isPresent()) {
      leaves.add(Map.entry(term, leaf.get()));
      return true;
    }
    boolean maps =
        !(term instanceof Term.Read) && !(term instanceof Term.Variable name && name.isIndex());
    for (Term part : term.parts()) {
      maps = maps && gather(part);
    }
    return maps;
  }

  private Optional<Value> leaf(Term term) {
    if (!(term instanceof Term.Operation operation) || term.parts().size() != 2) {
      return tensor(term);
    }
    Term a = term.parts().get(0);
    Term b = term.parts().get(1);
    if (operation.primitive() == Primitive.ADD) {
      return tensor(a)
          .flatMap(
              x ->
                  tensor(b)
                      .filter(y -> takesEpilogue(emitter, x, y))
                      .map(y -> Call.of(Operators.ADD, x, y)));
    }
    return operation.primitive() == Primitive.MAX
            && (isZero(a) || isZero(b))
            && term.type().isFloat()
            && emitter.mapping.fuse()
        ? leaf(isZero(a) ? b : a).filter(Pointwise::isLayer).map(x -> Call.of(Operators.RELU, x))
        : Optional.empty();
  }

  /** A whole tensor whose subscripts are the last left-hand indices, so that it broadcasts. */
  private Optional<Value> tensor(Term term) {
    if (!(term instanceof Term.Read read)) {
      return Optional.empty();
    }
    List<String> left = loops.statement().left();
    Value value = emitter.tensor(read.tensor());
    return loops
        .wholeRead(read, value.type().shape())
        .filter(indices -> indices.equals(left.subList(left.size() - indices.size(), left.size())))
        .map(indices -> value);
  }

  private Value call(Term term) {
    if (leaves.get(0).getKey() == term) {
      return leaves.get(0).getValue();
    }
    List<Value> operands = leaves.stream().map(Map.Entry::getValue).distinct().toList();
    Operator formula =
        new Elementwise(
            emitter.schema("", term.type()),
            emitter.mapping,
            (values, attributes) -> {
              Translator translator =
                  new Translator(
                      loops, Map.of(), name -> Operand.stored(0, emitter.tensor(name).type()));
              leaves.forEach(
                  leaf ->
                      translator.bind(
                          leaf.getKey(), values.get(operands.indexOf(leaf.getValue()))));
              return translator.value(term);
            });
    return new Call(formula, operands, Attributes.NONE);
  }

  private static boolean takesEpilogue(Emitter emitter, Value a, Value b) {
    return emitter.mapping.fuse() && (isLayer(a) || isLayer(b));
  }

  private static boolean isLayer(Value value) {
    return value instanceof Call call
        && (call.operator() instanceof MatrixProduct || call.operator() == Operators.ADD);
  }

  private static boolean isZero(Term term) {
    return term instanceof Term.Numeral numeral && numeral.value() == 0;
  }
}
