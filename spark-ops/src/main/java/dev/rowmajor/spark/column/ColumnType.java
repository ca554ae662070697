package dev.rowmajor.spark.column;

import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * How a SQL type holds a tensor.
 *
 * @param number the type of each value
 * @param vector whether it is an MLlib vector, rather than a number or nested arrays
 */
public record ColumnType(DataType number, int rank, boolean vector) {
  private static final Set<String> VECTOR_CLASSES =
      Set.of("org.apache.spark.ml.linalg.Vector", "org.apache.spark.mllib.linalg.Vector");

  /** The layout of a SQL type, unless it cannot hold a tensor. */
  public static Optional<ColumnType> of(DataType type) {
    if (type instanceof UserDefinedType<?> user
        && VECTOR_CLASSES.contains(user.userClass().getName())) {
      return Optional.of(new ColumnType(DataTypes.DoubleType, 1, true));
    }
    int rank = 0;
    DataType number = type;
    while (number instanceof ArrayType array) {
      number = array.elementType();
      rank++;
    }
    return number instanceof NumericType
            || number instanceof BooleanType
            || number instanceof NullType
        ? Optional.of(new ColumnType(number, rank, false))
        : Optional.empty();
  }

  /** The SQL type of a tensor: a number, or arrays nested to its rank. */
  public static DataType sqlType(TensorType tensor) {
    DataType type =
        switch (tensor.element()) {
          case FLOAT32 -> DataTypes.FloatType;
          case FLOAT64 -> DataTypes.DoubleType;
          case INT64 -> DataTypes.LongType;
          case INT32 -> DataTypes.IntegerType;
          case BOOL -> DataTypes.BooleanType;
        };
    for (int axis = 0; axis < tensor.shape().rank(); axis++) {
      type = DataTypes.createArrayType(type, false);
    }
    return type;
  }

  /** The SQL type of a graph's result: that of its only output, or a struct of them all. */
  public static DataType sqlType(List<Graph.Output> outputs) {
    List<StructField> fields =
        outputs.stream()
            .map(out -> DataTypes.createStructField(out.name(), sqlType(out.value().type()), false))
            .toList();
    return fields.size() == 1 ? fields.get(0).dataType() : DataTypes.createStructType(fields);
  }

  /** The values' own float type. Integers and decimals have none, and take their call's. */
  public Optional<ElementType> floatType() {
    return number instanceof FloatType
        ? Optional.of(ElementType.FLOAT32)
        : Optional.of(ElementType.FLOAT64).filter(type -> number instanceof DoubleType);
  }

  /** The narrowest of bool, int32, int64 and float64 that holds the values. */
  public ElementType exactType() {
    if (number instanceof IntegralType) {
      return number instanceof LongType ? ElementType.INT64 : ElementType.INT32;
    }
    return number instanceof BooleanType ? ElementType.BOOL : ElementType.FLOAT64;
  }

  /** Numbers feed floats, but only integers feed integers, and only booleans feed bools. */
  public boolean canFeed(ElementType element) {
    return number instanceof NullType
        || (element.isFloat()
            ? number instanceof NumericType
            : element.isInteger() ? number instanceof IntegralType : number instanceof BooleanType);
  }

  /** All that the type says about a row's shape. */
  public Shape shape() {
    return new Shape(Collections.nCopies(rank, Shape.FREE));
  }
}
