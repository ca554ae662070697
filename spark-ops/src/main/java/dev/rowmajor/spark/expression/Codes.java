package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.model.Vocabulary;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;

/** A model's codes for a string, or for the strings in nested arrays. */
public final class Codes extends EdgeExpression {
  public Codes(Expression strings, Vocabulary vocabulary) {
    super(strings, vocabulary);
  }

  static boolean takes(DataType type) {
    return type instanceof ArrayType array
        ? takes(array.elementType())
        : type instanceof StringType || type instanceof NullType;
  }

  /** A type with another in place of its innermost. */
  static DataType withLeaf(DataType type, DataType leaf) {
    return type instanceof ArrayType array
        ? DataTypes.createArrayType(withLeaf(array.elementType(), leaf), array.containsNull())
        : leaf;
  }

  /** A value with each of its innermost that is not null converted. */
  static Object mapLeaves(Object value, DataType type, UnaryOperator<Object> conversion) {
    if (!(type instanceof ArrayType array)) {
      return conversion.apply(value);
    }
    ArrayData line = (ArrayData) value;
    Object[] items = new Object[line.numElements()];
    for (int index = 0; index < items.length; index++) {
      if (!line.isNullAt(index)) {
        items[index] =
            mapLeaves(line.get(index, array.elementType()), array.elementType(), conversion);
      }
    }
    return new GenericArrayData(items);
  }

  @Override
  Object convert(Object value) {
    return mapLeaves(value, child.dataType(), word -> vocabulary.code(word.toString()));
  }

  @Override
  public DataType dataType() {
    return withLeaf(child.dataType(), DataTypes.LongType);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new Codes(children.get(0), vocabulary);
  }

  @Override
  protected List<Object> fields() {
    return List.of(child, vocabulary);
  }
}
