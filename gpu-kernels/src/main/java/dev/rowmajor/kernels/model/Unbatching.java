package dev.rowmajor.kernels.model;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.InRange;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.graph.Values;
import dev.rowmajor.kernels.op.ArrayOperators;
import dev.rowmajor.kernels.op.Elementwise;
import dev.rowmajor.kernels.op.MatrixProduct;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.op.ProductForm;
import dev.rowmajor.kernels.op.Reduction;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Turns the graph of a whole batch into that of one row, and so proves its rows independent.
 *
 * <p>It follows the batch through every call, also where a transpose moves it or a reshape merges
 * it with other axes. Each value keeps its rank, and the axis that has the batch shrinks by its
 * size.
 */
public final class Unbatching {
  /** Where the batch is: on an axis, along which {@code inner} neighbours belong to one row. */
  private record Place(int axis, int inner) {
    Place moved(int distance) {
      return new Place(axis + distance, inner);
    }
  }

  /** One row's share of a value. */
  private record Share(Value value, Place place) {}

  /** A step that may well keep rows apart, but in a way that is not followed here. */
  private static final class Unproven extends RuntimeException {
    Unproven(String step) {
      super(step);
    }
  }

  private final int batch;
  private final Map<Value, Share> shares = new HashMap<>();
  private final Map<Share, Value> narrowed = new HashMap<>();

  private Unbatching(int batch) {
    this.batch = batch;
  }

  /**
   * The graph of one row, for one whose inputs all start with an axis of {@code batch} rows.
   *
   * @param ifUnproven gives the result, or throws, when it is told of a step that cannot be
   *     followed
   * @throws KernelException if rows certainly affect each other
   */
  public static Graph apply(Graph whole, int batch, Function<String, Graph> ifUnproven) {
    try {
      return new Unbatching(batch).rowOf(whole);
    } catch (Unproven doubt) {
      return ifUnproven.apply(String.valueOf(doubt.getMessage()));
    }
  }

  /** The refusal of a model for a step that involves the batch. */
  public static KernelException mixesRows(String how) {
    return new KernelException(
        ErrorCode.UNSUPPORTED_MODEL, how + ", so rows cannot be scored one by one");
  }

  private Graph rowOf(Graph whole) {
    List<Input> inputs = new ArrayList<>();
    for (Input input : whole.inputs()) {
      Input row = input.withShape(input.shape().without(List.of(0)));
      inputs.add(row);
      shares.put(input, new Share(Values.reshape(row, input.shape().with(0, 1)), new Place(0, 1)));
    }
    whole.calls().stream().filter(call -> !call.isShared()).forEach(this::follow);
    return new Graph(inputs, whole.outputs().stream().map(this::output).toList());
  }

  private Graph.Output output(Graph.Output output) {
    Value whole = output.value();
    if (whole.isShared() && (whole.shape().rank() == 0 || whole.shape().dim(0) != batch)) {
      throw mixesRows("output '%s' has no batch axis".formatted(output.name()));
    }
    Place place = whole.isShared() ? new Place(0, 1) : placeOf(whole);
    Value row = shareOf(whole, place);
    boolean single = row.shape().dim(place.axis) == 1;
    return new Graph.Output(
        output.name(),
        single ? Values.reshape(row, row.shape().without(List.of(place.axis))) : row);
  }

  private void follow(Call call) {
    Operator operator = call.operator();
    Value x = call.operands().get(0);
    if (operator == Operators.RESHAPE) {
      Place place =
          relocate(placeOf(x), x.shape(), call.shape())
              .orElseThrow(() -> new Unproven(call + " splits the batch axis"));
      shares.put(
          call,
          new Share(Values.reshape(shareOf(x, placeOf(x)), shrink(call.shape(), place)), place));
    } else if (operator == ArrayOperators.PERMUTE) {
      List<Integer> axes = call.attributes().ints("axes");
      Place place = new Place(axes.indexOf(placeOf(x).axis), placeOf(x).inner);
      shares.put(call, new Share(Values.permute(shareOf(x, placeOf(x)), axes), place));
    } else if (operator instanceof MatrixProduct product) {
      followProduct(call, product.form(call.operandTypes(), call.attributes()));
    } else if (operator == ArrayOperators.GATHER) {
      followGather(call, x, call.operands().get(1));
    } else if (operator == ArrayOperators.SLICE && axisOf(call) == placeOf(x).axis) {
      followSliceOfBatches(call, x);
    } else if (operator == ArrayOperators.LOOKUP
        || operator == Operators.TOP_K
        || operator == Operators.ARGMAX) {
      Place place = placeOf(x);
      List<Value> operands = new ArrayList<>(call.operands());
      require(call, operator == ArrayOperators.LOOKUP || place.axis < x.shape().rank() - 1);
      operands.set(0, shareOf(x, place));
      put(call, operands, place);
    } else {
      followAligned(call);
    }
  }

  /** A call whose operands' axes line up with its result's, from the last. */
  private void followAligned(Call call) {
    int rank = call.shape().rank();
    Place place =
        agreed(
            call,
            call.operands().stream()
                .filter(one -> !one.isShared())
                .map(one -> placeOf(one).moved(rank - one.shape().rank())));
    Operator operator = call.operator();
    List<Value> operands = new ArrayList<>(call.operands());
    if (operator == ArrayOperators.GATHER_ELEMENTS && axisOf(call) == place.axis) {
      if (!operands.get(0).isShared()) {
        throw new Unproven(call + " takes from the batch axis");
      }
      operands.set(1, shareOf(operands.get(1), place));
    } else {
      // Indices that are shorter than the batch take from its first rows alone.
      require(
          call,
          !worksAlong(call).contains(place.axis) && call.shape().dim(place.axis) % batch == 0);
      operands.replaceAll(one -> shareOf(one, place.moved(one.shape().rank() - rank)));
    }
    if (operator == ArrayOperators.EXPAND) {
      shares.put(
          call, new Share(Values.expand(operands.get(0), shrink(call.shape(), place)), place));
    } else {
      put(call, operands, place);
    }
  }

  /** The axes along which a value of the result depends on others. */
  private static List<Integer> worksAlong(Call call) {
    Operator operator = call.operator();
    if (isPointwise(operator)) {
      return List.of();
    } else if (operator instanceof Reduction) {
      return call.attributes().ints("axes");
    } else if (operator == ArrayOperators.CONCAT
        && call.operands().stream().noneMatch(Value::isShared)) {
      // Whole batches may be stacked, as for two passes through one tower.
      return List.of();
    }
    return List.of(
        operator.schema().attributes().containsKey("axis")
            ? axisOf(call)
            : call.shape().rank() - 1);
  }

  private void followSliceOfBatches(Call call, Value x) {
    Place place = placeOf(x);
    long whole = (long) batch * place.inner;
    long start = call.attributes().integer("start");
    int length = call.shape().dim(place.axis);
    require(
        call, call.attributes().integer("step") == 1 && start % whole == 0 && length % whole == 0);
    shares.put(
        call,
        new Share(
            Values.slice(shareOf(x, place), place.axis, (int) start / batch, length / batch),
            place));
  }

  private void followProduct(Call call, ProductForm form) {
    int leading = form.batch().rank();
    List<List<Integer>> resultAxes =
        List.of(
            resultAxes(form.left(), leading, leading, form.transposeLeft()),
            resultAxes(form.right(), leading, call.shape().rank() - 1, !form.transposeRight()));
    List<Value> operands = new ArrayList<>(call.operands());
    Place place =
        agreed(
            call,
            Stream.of(0, 1)
                .filter(side -> !operands.get(side).isShared())
                .map(
                    side ->
                        new Place(
                            resultAxes.get(side).get(placeOf(operands.get(side)).axis),
                            placeOf(operands.get(side)).inner)));
    require(call, place.axis >= 0);
    for (int side = 0; side < 2; side++) {
      operands.set(
          side,
          shareOf(
              operands.get(side),
              new Place(resultAxes.get(side).indexOf(place.axis), place.inner)));
    }
    put(call, operands, place);
  }

  /**
   * For each axis of a product's side, the result's axis that it becomes, or -1 if it is summed.
   */
  private static List<Integer> resultAxes(Shape side, int leading, int own, boolean ownIsLast) {
    List<Integer> axes =
        new ArrayList<>(IntStream.range(leading + 2 - side.rank(), leading).boxed().toList());
    axes.addAll(side.rank() == 1 ? List.of(-1) : ownIsLast ? List.of(-1, own) : List.of(own, -1));
    return axes;
  }

  private void followGather(Call call, Value x, Value indices) {
    int axis = axisOf(call);
    if (x.isShared()) {
      put(call, List.of(x, shareOf(indices, placeOf(indices))), placeOf(indices).moved(axis));
      return;
    } else if (!indices.isShared()) {
      throw new Unproven(call + " has the batch axis in both operands");
    }
    Place from = placeOf(x);
    if (from.axis != axis) {
      put(
          call,
          List.of(shareOf(x, from), indices),
          from.axis < axis ? from : from.moved(indices.shape().rank() - 1));
      return;
    }
    // Indices that count through the batch, as in x[arange(n), 0], take each row from itself.
    Tensor all =
        Constants.of(indices).orElseThrow(() -> new Unproven(call + " has too many indices"));
    long[] at = IntStream.range(0, all.size()).mapToLong(all::getLong).toArray();
    int stride =
        (int) LongStream.of(at).takeWhile(index -> index / from.inner % batch == 0).count();
    Optional<Place> place = locate(all.shape(), stride);
    require(
        call,
        place.isPresent()
            && IntStream.range(0, at.length)
                .allMatch(i -> at[i] / from.inner % batch == i / stride % batch));
    Arrays.setAll(at, i -> at[i] / from.inner / batch * from.inner + at[i] % from.inner);
    Value local = shareOf(Values.reshape(Values.longs(at), all.shape()), place.orElseThrow());
    shares.put(
        call,
        new Share(Values.gather(shareOf(x, from), local, axis), place.orElseThrow().moved(axis)));
  }

  private void put(Call call, List<Value> operands, Place place) {
    List<Value> results = new Call(call.operator(), operands, call.attributes()).results();
    for (int index = 0; index < results.size(); index++) {
      shares.put(call.results().get(index), new Share(results.get(index), place));
    }
  }

  private Place placeOf(Value value) {
    return Objects.requireNonNull(shares.get(value)).place;
  }

  /** One row's share of a value, which if no input feeds it must be alike for all rows. */
  private Value shareOf(Value value, Place place) {
    if (!value.isShared()) {
      return Objects.requireNonNull(shares.get(value)).value;
    } else if (place.axis < 0 || value.shape().dim(place.axis) == 1) {
      return value;
    }
    Value known = narrowed.get(new Share(value, place));
    if (known == null) {
      known = narrow(value, place);
      narrowed.put(new Share(value, place), known);
    }
    return known;
  }

  private Value narrow(Value shared, Place place) {
    Shape shape = shared.shape();
    if (shape.dim(place.axis) % ((long) batch * place.inner) != 0) {
      throw mixesRows("the constant %s does not span the batch axis".formatted(shape));
    }
    Shape result = shrink(shape, place);
    if (shared instanceof Call call && isPointwise(call.operator())) {
      Value[] operands =
          call.operands().stream()
              .map(one -> shareOf(one, place.moved(one.shape().rank() - shape.rank())))
              .toArray(Value[]::new);
      return call.operator() == ArrayOperators.EXPAND
          ? Values.expand(operands[0], result)
          : Values.call(call.operator(), call.attributes(), operands);
    } else if (shared instanceof Call call && call.operator() == Operators.RESHAPE) {
      Value source = call.operands().get(0);
      Optional<Place> before = relocate(place, shape, source.shape());
      if (before.isPresent()) {
        return Values.reshape(shareOf(source, before.get()), result);
      }
    }
    Tensor values =
        Constants.of(shared).orElseThrow(() -> new Unproven(shared + " is too large to compare"));
    int stride = stride(shape, place);
    Number[] numbers = Constants.numbers(values);
    if (!IntStream.range(0, numbers.length)
        .allMatch(i -> numbers[i].equals(numbers[i - i / stride % batch * stride]))) {
      String step = "the constant %s differs along the batch axis".formatted(shape);
      // Integers may be row numbers, on their way to a lookup in which each row finds itself.
      throw values.element().isInteger() ? new Unproven(step) : mixesRows(step);
    }
    Value rows = Values.reshape(new Constant(values), Shape.FREE, batch, stride);
    return Values.reshape(Values.slice(rows, 1, 0, 1), result);
  }

  private Optional<Place> relocate(Place place, Shape from, Shape to) {
    return locate(to, stride(from, place));
  }

  /** The place at which rows lie {@code stride} values apart. */
  private Optional<Place> locate(Shape shape, int stride) {
    for (int axis = 0; stride > 0 && shape.size() > 0 && axis < shape.rank(); axis++) {
      int step = shape.size(axis + 1, shape.rank());
      if (stride % step == 0 && shape.dim(axis) % ((long) stride / step * batch) == 0) {
        return Optional.of(new Place(axis, stride / step));
      }
    }
    return Optional.empty();
  }

  private static int stride(Shape shape, Place place) {
    return place.inner * shape.size(place.axis + 1, shape.rank());
  }

  private Shape shrink(Shape shape, Place place) {
    return shape.with(place.axis, shape.dim(place.axis) / batch);
  }

  private static boolean isPointwise(Operator operator) {
    return operator instanceof Elementwise
        || operator instanceof InRange
        || operator == Operators.CAST
        || operator == ArrayOperators.EXPAND;
  }

  private static int axisOf(Call call) {
    return (int) call.attributes().integer("axis");
  }

  private static Place agreed(Call call, Stream<Place> places) {
    List<Place> distinct = places.distinct().toList();
    require(call, distinct.size() == 1);
    return distinct.get(0);
  }

  private static void require(Call call, boolean keepsRowsApart) {
    if (!keepsRowsApart) {
      throw mixesRows(call + " works across the batch axis");
    }
  }
}
