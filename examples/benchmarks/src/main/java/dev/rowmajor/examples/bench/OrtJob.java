package dev.rowmajor.examples.bench;

import ai.onnxruntime.OrtSession;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The peer in Spark, on its internals: ONNX Runtime with one session for the executor, and reused
 * buffers that are filled from the scan's column batches or from unsafe rows. It checks no row.
 *
 * @param keyed whether the input ends with an id and a name, which then end the output too
 */
record OrtJob(Workload workload, String model, boolean keyed) implements Serializable {
  private static final Map<String, OrtSession> SESSIONS = new ConcurrentHashMap<>();

  /** Takes the column batches of a plain scan. */
  Dataset<?> onBatches(Dataset<?> input) {
    SparkPlan scan = input.queryExecution().executedPlan().collectLeaves().head();
    return frame(input, scan.executeColumnar().toJavaRDD().mapPartitions(FromBatches::new));
  }

  Dataset<?> onRows(Dataset<?> input) {
    return frame(input, input.queryExecution().toRdd().toJavaRDD().mapPartitions(FromRows::new));
  }

  private Dataset<?> frame(Dataset<?> input, JavaRDD<InternalRow> rows) {
    StructType schema =
        new StructType().add("y", DataTypes.createArrayType(DataTypes.FloatType, false));
    schema =
        workload.ranks()
            ? schema.add("i", DataTypes.createArrayType(DataTypes.LongType, false))
            : schema;
    schema =
        keyed ? schema.add("id", DataTypes.LongType).add("name", DataTypes.StringType) : schema;
    SparkSession session = input.sparkSession();
    try {
      // The method is in a different class on each Spark line.
      return (Dataset<?>)
          session
              .getClass()
              .getMethod("internalCreateDataFrame", RDD.class, StructType.class, boolean.class)
              .invoke(session, rows.rdd(), schema, false);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private abstract class Scores implements Iterator<InternalRow> {
    final OrtScorer scorer =
        new OrtScorer(
            SESSIONS.computeIfAbsent(model, path -> OrtScorer.session(Path.of(path))), workload);
    final FloatBuffer input = scorer.input();
    final int width = workload.inputs();
    final int limit = workload.peerRows();
    final long[] ids = new long[limit];
    final UTF8String[] names = new UTF8String[limit];
    private final UnsafeRowWriter writer =
        new UnsafeRowWriter(1 + (workload.ranks() ? 1 : 0) + (keyed ? 2 : 0));
    private final float[] line = new float[workload.outputs()];
    private final long[] places = new long[workload.outputs()];
    private final UnsafeArrayData scores = UnsafeArrayData.fromPrimitiveArray(line);
    private final UnsafeArrayData indices = UnsafeArrayData.fromPrimitiveArray(places);
    private int count;
    private int next;

    abstract boolean hasInput();

    /** Copies up to a batch of rows to the input, and gives their number. */
    abstract int fill();

    @Override
    public boolean hasNext() {
      return next < count || hasInput();
    }

    @Override
    public InternalRow next() {
      if (next == count) {
        count = fill();
        scorer.score(count);
        next = 0;
      }
      writer.reset();
      int field = 0;
      scorer.output().get(next * line.length, line);
      write(field++, line, scores, Float.BYTES);
      if (workload.ranks()) {
        scorer.indices().get(next * places.length, places);
        write(field++, places, indices, Long.BYTES);
      }
      if (keyed) {
        writer.write(field, ids[next]);
        writer.write(field + 1, names[next]);
      }
      next++;
      return writer.getRow();
    }

    private void write(int field, Object values, UnsafeArrayData array, int bytesEach) {
      long header = UnsafeArrayData.calculateHeaderPortionInBytes(line.length);
      Platform.copyMemory(
          values,
          Platform.FLOAT_ARRAY_OFFSET,
          array.getBaseObject(),
          array.getBaseOffset() + header,
          (long) line.length * bytesEach);
      int start = writer.cursor();
      writer.write(array);
      writer.setOffsetAndSizeFromPreviousCursor(field, start);
    }
  }

  private final class FromBatches extends Scores {
    private final Iterator<ColumnarBatch> batches;
    private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
    private int row;
    private int rowCount;

    FromBatches(Iterator<ColumnarBatch> batches) {
      this.batches = batches;
    }

    @Override
    boolean hasInput() {
      while (row == rowCount && batches.hasNext()) {
        batch = batches.next();
        rowCount = batch.numRows();
        row = 0;
      }
      return row < rowCount;
    }

    @Override
    int fill() {
      int count = 0;
      for (int step; count < limit && hasInput(); count += step, row += step) {
        step = Math.min(limit - count, rowCount - row);
        if (workload.isTabular()) {
          fillFromScalars(count, step);
        } else {
          WritableColumnVector arrays = (WritableColumnVector) batch.column(0);
          for (int index = 0; index < step; index++) {
            input.put(
                (count + index) * width,
                arrays.arrayData().getFloats(arrays.getArrayOffset(row + index), width));
          }
        }
      }
      return count;
    }

    private void fillFromScalars(int first, int count) {
      for (int column = 0; column < width; column++) {
        ColumnVector values = batch.column(column);
        for (int index = 0; index < count; index++) {
          input.put((first + index) * width + column, (float) values.getDouble(row + index));
        }
      }
    }
  }

  private final class FromRows extends Scores {
    private final Iterator<InternalRow> rows;
    private final float[] line = new float[width];

    FromRows(Iterator<InternalRow> rows) {
      this.rows = rows;
    }

    @Override
    boolean hasInput() {
      return rows.hasNext();
    }

    @Override
    int fill() {
      int count = 0;
      for (; count < limit && rows.hasNext(); count++) {
        UnsafeRow row = (UnsafeRow) rows.next();
        if (workload.isTabular()) {
          for (int column = 0; column < width; column++) {
            line[column] = (float) row.getDouble(column);
          }
        } else {
          UnsafeArrayData array = row.getArray(0);
          long start = array.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(width);
          Platform.copyMemory(
              array.getBaseObject(),
              start,
              line,
              Platform.FLOAT_ARRAY_OFFSET,
              (long) width * Float.BYTES);
        }
        input.put(count * width, line);
        if (keyed) {
          ids[count] = row.getLong(row.numFields() - 2);
          names[count] = row.getUTF8String(row.numFields() - 1).clone();
        }
      }
      return count;
    }
  }
}
