package dev.rowmajor.spark.parquet;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.spark.column.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** Finds a column's leaves in a file, if it is stored in the standard way and in its own type. */
final class Leaves {
  private static final Map<DataType, ElementType> STORED =
      Map.of(
          DataTypes.FloatType, ElementType.FLOAT32,
          DataTypes.DoubleType, ElementType.FLOAT64,
          DataTypes.LongType, ElementType.INT64,
          DataTypes.IntegerType, ElementType.INT32,
          DataTypes.ShortType, ElementType.INT32,
          DataTypes.ByteType, ElementType.INT32);
  private static final Map<ElementType, PrimitiveTypeName> PHYSICAL =
      Map.of(
          ElementType.FLOAT32, PrimitiveTypeName.FLOAT,
          ElementType.FLOAT64, PrimitiveTypeName.DOUBLE,
          ElementType.INT64, PrimitiveTypeName.INT64,
          ElementType.INT32, PrimitiveTypeName.INT32);

  private Leaves() {}

  /** Whether it is a number other than a decimal, an array of those, or an MLlib vector. */
  static boolean covers(DataType type) {
    return ColumnType.of(type)
        .filter(column -> column.rank() <= 1 && STORED.containsKey(column.number()))
        .isPresent();
  }

  /** One leaf, or one for each field of a vector. */
  static Optional<List<Leaf>> of(StructField column, MessageType schema) {
    if (!(column.dataType() instanceof UserDefinedType<?> vector)) {
      return leaf(schema, List.of(), column).map(List::of);
    }
    StructField[] fields = ((StructType) vector.sqlType()).fields();
    List<Leaf> leaves =
        field(schema, column.name())
            .filter(struct -> !struct.isPrimitive() && struct.getLogicalTypeAnnotation() == null)
            .stream()
            .flatMap(
                struct ->
                    Stream.of(fields)
                        .flatMap(part -> leaf(schema, List.of(struct.getName()), part).stream()))
            .toList();
    return leaves.size() == fields.length ? Optional.of(leaves) : Optional.empty();
  }

  private static Optional<Leaf> leaf(MessageType schema, List<String> parent, StructField column) {
    String[] outer = parent.toArray(String[]::new);
    Type stored =
        field(parent.isEmpty() ? schema : schema.getType(outer).asGroupType(), column.name())
            .orElse(null);
    if (stored == null) {
      return Optional.empty();
    }
    List<String> path = new ArrayList<>(parent);
    path.add(stored.getName());
    DataType number = column.dataType();
    int slotLevel = 0;
    if (number instanceof ArrayType array) {
      if (!isStandardList(stored)) {
        return Optional.empty();
      }
      number = array.elementType();
      path.add("list");
      slotLevel = schema.getMaxDefinitionLevel(path.toArray(String[]::new));
      stored = stored.asGroupType().getType(0).asGroupType().getType(0);
      path.add(stored.getName());
    }
    String[] names = path.toArray(String[]::new);
    ElementType element = Objects.requireNonNull(STORED.get(number));
    LogicalTypeAnnotation meaning = stored.getLogicalTypeAnnotation();
    boolean same =
        stored.isPrimitive()
            && !stored.isRepetition(Type.Repetition.REPEATED)
            && stored.asPrimitiveType().getPrimitiveTypeName() == PHYSICAL.get(element)
            && (meaning == null
                ? number.defaultSize() == element.bytes()
                : meaning.equals(
                    LogicalTypeAnnotation.intType(Byte.SIZE * number.defaultSize(), true)));
    return same
        ? Optional.of(
            new Leaf(
                ColumnPath.get(names),
                number,
                element,
                slotLevel > 0,
                schema.getMaxDefinitionLevel(names),
                slotLevel,
                schema.getMaxDefinitionLevel(outer)))
        : Optional.empty();
  }

  /**
   * A field of exactly this name. Where another differs only in case, Spark decides what that
   * means.
   */
  private static Optional<Type> field(GroupType group, String name) {
    List<Type> alike =
        group.getFields().stream().filter(field -> field.getName().equalsIgnoreCase(name)).toList();
    return alike.stream()
        .filter(
            field ->
                alike.size() == 1
                    && field.getName().equals(name)
                    && !field.isRepetition(Type.Repetition.REPEATED))
        .findFirst();
  }

  private static boolean isStandardList(Type type) {
    if (!LogicalTypeAnnotation.listType().equals(type.getLogicalTypeAnnotation())
        || type.isPrimitive()
        || type.asGroupType().getFieldCount() != 1) {
      return false;
    }
    Type entries = type.asGroupType().getType(0);
    return entries.getName().equals("list")
        && entries.isRepetition(Type.Repetition.REPEATED)
        && !entries.isPrimitive()
        && entries.asGroupType().getFieldCount() == 1;
  }
}
