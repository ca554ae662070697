package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.model.Edge;
import dev.rowmajor.kernels.model.Vocabulary;
import dev.rowmajor.spark.column.ColumnType;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** A model's result with strings in place of their codes, and with maps where it has keys. */
public final class Labels extends EdgeExpression {
  private final List<Edge> outputs;
  private final DataType[] given;
  private final ArrayData[] keys;

  public Labels(Expression result, Vocabulary vocabulary, List<Edge> outputs) {
    super(result, vocabulary);
    this.outputs = List.copyOf(outputs);
    this.given =
        outputs.stream().map(output -> ColumnType.sqlType(output.type())).toArray(DataType[]::new);
    this.keys =
        outputs.stream()
            .map(
                output ->
                    output.keys().stream()
                        .map(key -> key instanceof String word ? UTF8String.fromString(word) : key)
                        .toArray())
            .map(GenericArrayData::new)
            .toArray(ArrayData[]::new);
  }

  /** The result itself, if it has only numbers. */
  static Expression of(Expression result, Vocabulary vocabulary, List<Edge> outputs) {
    return outputs.stream().anyMatch(output -> output.text() || !output.keys().isEmpty())
        ? new Labels(result, vocabulary, outputs)
        : result;
  }

  @Override
  Object convert(Object value) {
    if (given.length == 1) {
      return convert(0, value);
    }
    Object[] fields = new Object[given.length];
    Arrays.setAll(fields, field -> convert(field, ((InternalRow) value).get(field, given[field])));
    return new GenericInternalRow(fields);
  }

  private Object convert(int output, Object value) {
    if (outputs.get(output).text()) {
      return Codes.mapLeaves(
          value, given[output], code -> UTF8String.fromString(vocabulary.word((Long) code)));
    }
    return keys[output].numElements() == 0
        ? value
        : new ArrayBasedMapData(keys[output], (ArrayData) value);
  }

  @Override
  public DataType dataType() {
    StructType struct = new StructType();
    for (Edge output : outputs) {
      DataType type = given[struct.length()];
      if (!output.keys().isEmpty()) {
        DataType key =
            output.keys().get(0) instanceof String ? DataTypes.StringType : DataTypes.LongType;
        type = DataTypes.createMapType(key, ((ArrayType) type).elementType(), false);
      }
      struct =
          struct.add(
              output.name(),
              output.text() ? Codes.withLeaf(type, DataTypes.StringType) : type,
              false);
    }
    return given.length == 1 ? struct.fields()[0].dataType() : struct;
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new Labels(children.get(0), vocabulary, outputs);
  }

  @Override
  protected List<Object> fields() {
    return List.of(child, vocabulary, outputs);
  }
}
