package dev.rowmajor.spark.executor;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.SparseInputs;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.spark.column.TensorReader;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Lays one call's columns out as its graph's inputs. Its failures name the columns at fault. */
final class Packer {
  /** Keeps the lists of ordinals short, however many columns there are. */
  private static final int MAX_ALIKE = 64;

  private final Routine routine;
  private final TensorReader[] readers;

  /** Columns after the call's own, which are null for the rows that a guard excludes. */
  private final TensorReader[] gates;

  /** For each input, the index after that of its last column. */
  private final int[] ends;

  /**
   * For a column of plain numbers, the ordinals of it and of those like it that follow in its
   * input.
   */
  private final int[][] alike;

  /** The columns whose rows have a shape to measure. */
  private final int[] shaped;

  private final boolean mayStaySparse;
  private final int keyLength;

  Packer(Routine routine, List<BoundReference> columns) {
    this.routine = routine;
    readers = new TensorReader[routine.columnNames().size()];
    gates =
        columns.stream()
            .skip(readers.length)
            .map(gate -> new TensorReader(gate.dataType(), gate.ordinal(), ElementType.BOOL))
            .toArray(TensorReader[]::new);
    keyLength =
        routine.feeds().stream()
            .flatMap(feed -> feed.shapes().stream())
            .mapToInt(shape -> shape.rank() + 1)
            .sum();
    ends = new int[routine.feeds().size()];
    alike = new int[readers.length][];
    boolean sparse = false;
    for (int input = 0, column = 0; input < ends.length; input++) {
      Input fed = routine.graph().inputs().get(input);
      ElementType element = fed.type().element();
      ends[input] = column + routine.feeds().get(input).shapes().size();
      for (; column < ends[input]; column++) {
        readers[column] =
            new TensorReader(
                columns.get(column).dataType(), columns.get(column).ordinal(), element);
        if (readers[column].isVector() && SparseInputs.canTake(routine.graph(), fed)) {
          readers[column].keepSparse();
          sparse = true;
        }
        BoundReference own = columns.get(column);
        alike[column] =
            !readers[column].isPlainNumber()
                ? new int[0]
                : columns.subList(column, ends[input]).stream()
                    .takeWhile(next -> next.dataType().equals(own.dataType()))
                    .limit(MAX_ALIKE)
                    .mapToInt(BoundReference::ordinal)
                    .toArray();
      }
    }
    mayStaySparse = sparse;
    shaped =
        IntStream.range(0, readers.length)
            .filter(column -> !readers[column].isPlainNumber())
            .toArray();
  }

  boolean hasNull(InternalRow row) {
    return (!(row instanceof UnsafeRow bytes) || bytes.anyNull())
        && (hasNull(gates, row) || hasNull(readers, row));
  }

  private static boolean hasNull(TensorReader[] columns, InternalRow row) {
    for (TensorReader reader : columns) {
      if (reader.isNull(row)) {
        return true;
      }
    }
    return false;
  }

  /** Takes the shapes of a row without nulls, and tells whether any differs from the last. */
  boolean measure(InternalRow row) {
    boolean changed = false;
    for (int column : shaped) {
      try {
        changed |= readers[column].measure(row);
      } catch (KernelException malformed) {
        throw badRow(column, column + 1, malformed);
      }
    }
    return changed;
  }

  /** The measured row's lengths, end to end, as a key that is cheap to make and to compare. */
  IntBuffer lengths() {
    IntBuffer lengths = IntBuffer.allocate(keyLength);
    for (TensorReader reader : readers) {
      reader.putLengths(lengths);
    }
    return lengths.flip();
  }

  /** How the measured row is packed. */
  Layout layout() {
    List<Shape> shapes = new ArrayList<>(inputShapes());
    List<Integer> sparse = IntStream.range(0, ends.length).filter(this::isSparse).boxed().toList();
    for (int input : sparse) {
      shapes.set(
          input,
          Shape.of(
              Arrays.stream(readers, start(input), ends[input])
                  .mapToInt(TensorReader::entryCount)
                  .sum()));
      shapes.add(shapes.get(input));
    }
    return new Layout(shapes, sparse);
  }

  private int start(int input) {
    return input == 0 ? 0 : ends[input - 1];
  }

  private boolean isSparse(int input) {
    for (int column = start(input); mayStaySparse && column < ends[input]; column++) {
      if (readers[column].isSparse()) {
        return true;
      }
    }
    return false;
  }

  /** The shape of each input for the measured row, checked against the graph. */
  private List<Shape> inputShapes() {
    List<Shape> inputs = new ArrayList<>();
    int column = 0;
    for (Feed feed : routine.feeds()) {
      List<Shape> shapes = new ArrayList<>();
      for (Shape expected : feed.shapes()) {
        shapes.add(shapeOf(column++, expected));
      }
      inputs.add(feed.joined() ? feed.inputShape(shapes) : shapes.get(0).freeAfterEmpty());
    }
    return settle(inputs);
  }

  /** Gives the lengths inside an empty array, which are free, the values that the graph expects. */
  private List<Shape> settle(List<Shape> inputShapes) {
    try {
      List<Shape> settled = routine.graph().settle(inputShapes);
      routine.graph().bind(settled);
      return settled;
    } catch (KernelException mismatch) {
      throw badRow(mismatch);
    }
  }

  /** The failure of a row whose columns do not suit each other or the graph. */
  KernelException badRow(KernelException problem) {
    return badRow(0, readers.length, problem);
  }

  Optional<Layout> layoutIfGood(InternalRow row) {
    if (hasNull(row)) {
      return Optional.empty();
    }
    try {
      measure(row);
      return Optional.of(layout());
    } catch (KernelException bad) {
      return Optional.empty();
    }
  }

  /** Copies the measured row to a lane's next place. */
  void pack(InternalRow row, Lane lane) {
    int column = 0;
    try {
      for (int input = 0, nextIndices = ends.length; input < ends.length; input++) {
        HostBuffer target = lane.input(input);
        int at = lane.rowCount() * lane.valuesPerRow(input);
        IntBuffer indices = isSparse(input) ? lane.input(nextIndices++).ints() : null;
        for (int first = 0; column < ends[input]; column++) {
          TensorReader reader = readers[column];
          if (indices == null && alike[column].length > 1) {
            at = reader.copyNumbers(row, alike[column], target, at);
            column += alike[column].length - 1;
          } else if (indices == null) {
            at = reader.copy(row, target, at);
          } else {
            at = reader.copyEntries(row, target, indices, at, first);
            first += reader.size();
          }
        }
        for (; indices != null && at < (lane.rowCount() + 1) * lane.valuesPerRow(input); at++) {
          indices.put(at, SparseInputs.PADDING);
          target.set(at, 0);
        }
      }
    } catch (KernelException malformed) {
      throw badRow(column, column + 1, malformed);
    }
  }

  /** How many rows from {@code from} on, up to {@code limit}, {@link #packRun} can take. */
  int runLength(ColumnarBatch batch, int from, int limit) {
    int length = limit;
    for (TensorReader gate : gates) {
      length = gate.runLength(batch, from, length);
    }
    for (int column = 0; column < readers.length && length > 0; column++) {
      length = readers[column].runLength(batch, from, length);
    }
    return length;
  }

  /** Copies rows that are like the measured one to a lane's next places. */
  void packRun(ColumnarBatch batch, int from, int rowCount, Lane lane) {
    for (int input = 0, column = 0; input < ends.length; input++) {
      int stride = lane.valuesPerRow(input);
      for (int at = lane.rowCount() * stride; column < ends[input]; column++) {
        at = readers[column].copyRun(batch, from, rowCount, lane.input(input), at, stride);
      }
    }
  }

  private Shape shapeOf(int column, Shape expected) {
    try {
      Shape shape = readers[column].shape();
      if (!shape.agreesWith(expected)) {
        throw new KernelException(
            ErrorCode.SHAPE_MISMATCH, "expected %s, but got %s".formatted(expected, shape));
      }
      return shape;
    } catch (KernelException mismatch) {
      throw badRow(column, column + 1, mismatch);
    }
  }

  private KernelException badRow(int firstColumn, int endColumn, KernelException problem) {
    // An error that points into a source has its own code, and ends with an underlined line.
    boolean located = problem.detail().contains("\n");
    List<String> names = routine.columnNames().subList(firstColumn, endColumn);
    return new KernelException(
        ErrorCode.BAD_ROW,
        "%s cannot score a row of %s %s: %s%sSet %s=null to get nulls for such rows."
            .formatted(
                routine,
                names.size() == 1 ? "column" : "columns",
                String.join(", ", names),
                located ? problem.getMessage() : problem.detail(),
                located ? "\n" : ". ",
                Settings.BAD_ROWS.key()),
        problem);
  }
}
