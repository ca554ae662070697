package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.tensor.HostBuffer;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What all programs have in common. */
public final class Programs {
  /** The most bytes in one of a batch's buffers; pinned memory allows no more. */
  public static final long MAX_BUFFER_BYTES = Integer.MAX_VALUE - 4095;

  private Programs() {}

  /** Scores a single row. */
  public static List<Tensor> runRow(Program program, List<Tensor> inputs) {
    return runRows(program, List.of(inputs)).get(0);
  }

  /** Scores some rows, and gives the outputs of each. */
  public static List<List<Tensor>> runRows(Program program, List<List<Tensor>> rows) {
    List<TensorType> expected = program.graph().inputs().stream().map(Input::type).toList();
    for (List<Tensor> row : rows) {
      List<TensorType> given = row.stream().map(Tensor::type).toList();
      if (!given.equals(expected)) {
        throw new KernelException(
            ErrorCode.SHAPE_MISMATCH,
            "the program takes %s, but a row has %s".formatted(expected, given));
      }
    }
    List<List<Tensor>> results = new ArrayList<>();
    try (Batch batch =
        program.newBatch(Math.max(1, Math.min(rows.size(), program.preferredRows())))) {
      while (results.size() < rows.size()) {
        int count = Math.min(batch.capacityRows(), rows.size() - results.size());
        for (int row = 0; row < count; row++) {
          List<Tensor> inputs = rows.get(results.size() + row);
          for (int index = 0; index < inputs.size(); index++) {
            int size = inputs.get(index).size();
            inputs.get(index).copyTo(0, batch.input(index), row * size, size);
          }
        }
        batch.submit(count);
        batch.await().requireNoFault();
        IntStream.range(0, count).forEach(row -> results.add(outputs(program.graph(), batch, row)));
      }
    }
    return results;
  }

  private static List<Tensor> outputs(Graph graph, Batch batch, int row) {
    List<Tensor> outputs = new ArrayList<>();
    for (Graph.Output output : graph.outputs()) {
      HostBuffer values = batch.output(outputs.size());
      outputs.add(
          Tensor.fill(
              output.value().type(),
              target -> values.copyTo(row * target.size(), target, 0, target.size())));
    }
    return outputs;
  }

  /** Refuses a batch size for which one of a plan's buffers would be too large. */
  public static void checkCapacity(Plan<?> plan, int capacityRows) {
    checkCapacity(plan, capacityRows, capacityRows);
  }

  /** The same, where intermediates are held for only {@code tileRows} rows at a time. */
  public static void checkCapacity(Plan<?> plan, int capacityRows, int tileRows) {
    if (capacityRows < 1 || capacityRows > plan.maxRows()) {
      throw new IllegalArgumentException(
          "a batch has room for 1 to %d rows, not %d".formatted(plan.maxRows(), capacityRows));
    }
    for (Plan.Slot slot : plan.slots()) {
      int rows = slot.rows(capacityRows, tileRows);
      if (slot.bytesPerRow() * rows > MAX_BUFFER_BYTES) {
        throw new KernelException(
            ErrorCode.LIMIT_EXCEEDED,
            "%d rows of %d bytes exceed the %d bytes that one buffer may hold"
                .formatted(rows, slot.bytesPerRow(), MAX_BUFFER_BYTES));
      }
    }
  }
}
