package dev.rowmajor.kernels.runtime;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.CheckedGraph;
import dev.rowmajor.kernels.graph.Composite;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.tensor.HostBuffer;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Runs an expanded graph, and turns its checks' results into the faults of single rows. */
public final class CheckedProgram implements Program {
  private final Program program;
  private final Graph graph;
  private final List<LongFunction<KernelException>> complaints;

  /** Takes over a program for {@code expanded}, which came from {@code original}. */
  public CheckedProgram(Program program, Graph original, CheckedGraph expanded) {
    this.program = program;
    this.graph = original;
    this.complaints = expanded.complaints();
  }

  @Override
  public Graph graph() {
    return graph;
  }

  @Override
  public String device() {
    return program.device();
  }

  @Override
  public Plan<?> plan() {
    return program.plan();
  }

  @Override
  public int preferredRows() {
    return program.preferredRows();
  }

  @Override
  public int preferredBatches() {
    return program.preferredBatches();
  }

  @Override
  public Batch newBatch(int capacityRows) {
    Batch batch = program.newBatch(capacityRows);
    return complaints.isEmpty() ? batch : new Checked(batch);
  }

  @Override
  public void close() {
    program.close();
  }

  private final class Checked extends ForwardingBatch {
    private int rows;

    Checked(Batch batch) {
      super(batch);
    }

    @Override
    public void submit(int rowCount) {
      rows = rowCount;
      batch.submit(rowCount);
    }

    @Override
    public Report await() {
      Report report = batch.await();
      SortedMap<Integer, Supplier<KernelException>> faults = new TreeMap<>();
      for (int check = 0; check < complaints.size(); check++) {
        HostBuffer offenders = output(graph.outputs().size() + check);
        LongFunction<KernelException> complaint = complaints.get(check);
        for (int row = 0; row < rows; row++) {
          long offender = offenders.getLong(row);
          if (offender != Composite.Check.PASSED) {
            faults.putIfAbsent(row, () -> complaint.apply(offender));
          }
        }
      }
      return new Report(
          report.device(),
          report.onGpu(),
          report.copyNanos(),
          report.computeNanos(),
          report.kernelNanos(),
          faults);
    }
  }
}
