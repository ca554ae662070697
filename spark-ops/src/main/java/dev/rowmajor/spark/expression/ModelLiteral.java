package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.spark.shim.InterpretedExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A model that has been read. It stands for a path in {@code predict}, which consumes it. */
public final class ModelLiteral extends InterpretedExpression {
  private final String path;
  private final transient Network network;

  public ModelLiteral(String path, Network network) {
    this.path = path;
    this.network = network;
  }

  Network network() {
    return network;
  }

  @Override
  protected List<Object> fields() {
    return List.of(path, network);
  }

  @Override
  public DataType dataType() {
    return DataTypes.StringType;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public Object eval(@Nullable InternalRow row) {
    return UTF8String.fromString(path);
  }

  @Override
  public String sql() {
    return toString();
  }

  /** The file's name alone, since a whole path is long and may hold credentials. */
  @Override
  public String toString() {
    return path.replaceFirst("(?s).*/(?=[^/])", "");
  }
}
