package dev.rowmajor.examples;

import dev.rowmajor.spark.Rowmajor;
import dev.rowmajor.spark.ScoringReport;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;

/** What the executors did for an action, and how long all of it took. */
record Summary(ScoringReport report, double seconds) {
  static Summary measure(SparkSession spark, Runnable action) {
    long start = System.nanoTime();
    ScoringReport report = Rowmajor.report(spark, action);
    return new Summary(report, (System.nanoTime() - start) / 1e9);
  }

  private static String list(List<String> names) {
    return names.isEmpty() ? "none" : String.join("; ", names);
  }

  void print(PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "Device:   %s%nKernels:  %s%nRows:     %,d scored, %,d of them on a GPU; %,d bad%n"
            + "Speed:    %,.0f rows a second (%.2f s)%n",
        list(report.devices()),
        list(report.kernels()),
        report.rowsScored(),
        report.rowsOnGpu(),
        report.badRows(),
        report.rowsScored() / seconds,
        seconds);
  }
}
