package dev.rowmajor.kernels.loop;

import dev.rowmajor.kernels.tensor.ElementType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Evaluates a definition as plainly as it can be done, with every float a {@link Double} and every
 * other value a {@link Long}. Its answers are the meaning of an operator, and every kernel is
 * compared with them.
 */
public final class ReferenceEvaluator {
  private final List<Number[]> operands;
  private final Map<Axis, Integer> positions = new HashMap<>();

  /** Each reduction's latest result, which stands until an axis that it reads moves. */
  private final IdentityHashMap<Expr.Reduce, Number> reduced = new IdentityHashMap<>();

  private final Map<Axis, List<Expr.Reduce>> readers = new HashMap<>();

  /** The choices made at the current point. A search shares each with several later ones. */
  private final IdentityHashMap<Expr, Number> selected = new IdentityHashMap<>();

  private final Expr body;

  private ReferenceEvaluator(Expr body, List<Number[]> operands) {
    this.body = body;
    this.operands = operands;
  }

  /** The output's values, given each operand's, all in row-major order. */
  public static Number[] evaluate(Definition definition, List<Number[]> operands) {
    ReferenceEvaluator evaluator = new ReferenceEvaluator(definition.body(), operands);
    Number[] output = new Number[(int) Axis.volume(definition.axes())];
    for (int point = 0; point < output.length; point++) {
      evaluator.move(definition.axes(), point);
      output[point] = evaluator.value(definition.body());
    }
    return output;
  }

  private void move(List<Axis> axes, int point) {
    if (!selected.isEmpty()) {
      selected.clear();
    }
    int rest = point;
    for (int index = axes.size() - 1; index >= 0; index--) {
      Axis axis = axes.get(index);
      int position = rest % axis.extent();
      if (!Objects.equals(positions.put(axis, position), position)) {
        readers.computeIfAbsent(axis, this::reductionsReading).forEach(reduced::remove);
      }
      rest /= axis.extent();
    }
  }

  private List<Expr.Reduce> reductionsReading(Axis axis) {
    return Exprs.nodes(body, Expr.Reduce.class).stream()
        .filter(reduce -> !reduce.axes().contains(axis) && Exprs.varies(reduce, axis))
        .toList();
  }

  private int position(Axis axis) {
    return positions.getOrDefault(axis, 0);
  }

  private Number value(Expr expr) {
    if (expr instanceof Expr.Literal literal) {
      return convert(literal.value(), expr.type());
    } else if (expr instanceof Expr.Position position) {
      return (long) position(position.axis());
    } else if (expr instanceof Expr.Size size) {
      return (long) size.value();
    } else if (expr instanceof Expr.Load load) {
      return convert(operands.get(load.operand())[address(load.address())], expr.type());
    } else if (expr instanceof Expr.Apply apply) {
      Number[] arguments = new Number[apply.arguments().size()];
      Arrays.setAll(arguments, index -> value(apply.arguments().get(index)));
      return apply(apply.primitive(), expr.type(), arguments);
    } else if (expr instanceof Expr.Cast cast) {
      Number source = value(cast.value());
      boolean rounds = expr.type() == ElementType.FLOAT32 && cast.value().type() != expr.type();
      return convert(rounds ? Double.valueOf(source.floatValue()) : source, expr.type());
    } else if (expr instanceof Expr.Select select) {
      Number choice = selected.get(select);
      if (choice == null) {
        choice =
            value(value(select.condition()).intValue() != 0 ? select.then() : select.otherwise());
        selected.put(select, choice);
      }
      return choice;
    }
    return reduce((Expr.Reduce) expr);
  }

  private int address(Index index) {
    int address = index.offset();
    for (Map.Entry<Axis, Integer> stride : index.strides().entrySet()) {
      address += position(stride.getKey()) * stride.getValue();
    }
    for (Expr term : index.terms()) {
      address += value(term).intValue();
    }
    return address;
  }

  private Number reduce(Expr.Reduce reduce) {
    Number result = reduced.get(reduce);
    if (result == null) {
      result = convert(reduce.reducer().identity(), reduce.type());
      for (int point = 0, end = (int) Axis.volume(reduce.axes()); point < end; point++) {
        move(reduce.axes(), point);
        result = apply(reduce.reducer().step(), reduce.type(), result, value(reduce.body()));
      }
      reduced.put(reduce, result);
    }
    return result;
  }

  private static Number convert(Number value, ElementType type) {
    return switch (type) {
      case BOOL -> Long.valueOf(value.doubleValue() != 0 ? 1 : 0);
      case INT32 -> Long.valueOf(value.intValue());
      case INT64 -> Long.valueOf(value.longValue());
      case FLOAT32, FLOAT64 -> Double.valueOf(value.doubleValue());
    };
  }

  /** A primitive's result, as a value of the type that it gives. */
  public static Number apply(Primitive primitive, ElementType type, Number... arguments) {
    Number last = arguments[arguments.length - 1];
    if (arguments[0] instanceof Long first) {
      return convert(apply(primitive, first.longValue(), last.longValue()), type);
    }
    return convert(
        apply(primitive, Stream.of(arguments).mapToDouble(Number::doubleValue).toArray()), type);
  }

  private static long apply(Primitive primitive, long x, long y) {
    return switch (primitive) {
      case NEGATE -> -x;
      case ADD -> x + y;
      case SUBTRACT -> x - y;
      case MULTIPLY -> x * y;
      case DIVIDE -> Math.floorDiv(x, y);
      case REMAINDER -> Math.floorMod(x, y);
      case MAX, OR -> Math.max(x, y);
      case MIN, AND -> Math.min(x, y);
      case NOT -> 1 - x;
      case LESS -> x < y ? 1 : 0;
      case LESS_EQUAL -> x <= y ? 1 : 0;
      case EQUAL -> x == y ? 1 : 0;
      case NOT_EQUAL -> x != y ? 1 : 0;
      default -> throw new IllegalArgumentException(primitive + " takes only floats");
    };
  }

  private static double apply(Primitive primitive, double[] x) {
    return switch (primitive) {
      case NEGATE -> -x[0];
      case ADD -> x[0] + x[1];
      case SUBTRACT -> x[0] - x[1];
      case MULTIPLY -> x[0] * x[1];
      case DIVIDE -> x[0] / x[1];
      case MAX -> Math.max(x[0], x[1]);
      case MIN -> Math.min(x[0], x[1]);
      case LESS -> x[0] < x[1] ? 1 : 0;
      case LESS_EQUAL -> x[0] <= x[1] ? 1 : 0;
      case EQUAL -> x[0] == x[1] ? 1 : 0;
      case NOT_EQUAL -> x[0] != x[1] ? 1 : 0;
      case ABS -> Math.abs(x[0]);
      case SQRT -> Math.sqrt(x[0]);
      case EXP -> StrictMath.exp(x[0]);
      case EXPM1 -> StrictMath.expm1(x[0]);
      case LOG -> StrictMath.log(x[0]);
      case LOG1P -> StrictMath.log1p(x[0]);
      case SIN -> StrictMath.sin(x[0]);
      case COS -> StrictMath.cos(x[0]);
      case TANH -> StrictMath.tanh(x[0]);
      case ERF -> Scalars.erf(x[0]);
      case CEIL -> Math.ceil(x[0]);
      case FLOOR -> Math.floor(x[0]);
      case ROUND -> Scalars.round(x[0]);
      case TRUNC -> Scalars.trunc(x[0]);
      case FMOD -> Scalars.fmod(x[0], x[1]);
      case POW -> Scalars.pow(x[0], x[1]);
      case FMA -> Math.fma(x[0], x[1], x[2]);
      case POWER_OF_TWO -> StrictMath.pow(2, x[0]);
      case REMAINDER, AND, OR, NOT ->
          throw new IllegalArgumentException(primitive + " takes no floats");
    };
  }
}
