package dev.rowmajor.examples;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.from_json;
import static org.apache.spark.sql.functions.get;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.raise_error;
import static org.apache.spark.sql.functions.size;
import static org.apache.spark.sql.functions.when;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.spark.Model;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;

/** Checks and converts the strings of a CSV or JSON file. One that is malformed fails the job. */
final class TextValues {
  private TextValues() {}

  /**
   * A column as it is, unless bytes that were not in the file's encoding have been lost from it.
   */
  static Column checked(Source source, String name) {
    Column value = ColumnNames.column(name);
    return isText(source, name)
        ? when(
                value.contains("\uFFFD"),
                refusal(
                    name,
                    "which is not in the expected encoding; name the file's, as in --option encoding=iso-8859-1"))
            .otherwise(value)
            .as(name)
        : value;
  }

  /**
   * A column in the type of the model input that it feeds.
   *
   * @param whole whether it is all of that input, rather than one of its values
   */
  static Column parsed(Source source, String name, Model.Port input, boolean whole) {
    if (!isText(source, name) || (input.text() && (!whole || isScalar(input)))) {
      return checked(source, name);
    }
    ElementType element = input.type().element();
    DataType type =
        input.text()
            ? DataTypes.StringType
            : element.isFloat()
                ? DataTypes.DoubleType
                : element.isInteger() ? DataTypes.LongType : DataTypes.BooleanType;
    Format format = source.format().orElseThrow();
    if (!whole || isScalar(input)) {
      return scalar(name, type, format);
    }
    for (int axis = 0; axis <= input.type().shape().rank(); axis++) {
      type = DataTypes.createArrayType(type);
    }
    // Spark's parser stops at the end of a value. A second one after it shows that it read all.
    Column pair = from_json(concat(lit("["), ColumnNames.column(name), lit(",[]]")), type);
    Column complete = size(pair).equalTo(2).and(size(get(pair, lit(1))).equalTo(0));
    return orRefuse(name, when(complete, pair.getItem(0)), "an array such as [1, 2]", format);
  }

  /** A column of strings as numbers or booleans. */
  static Column scalar(String name, DataType type, Format format) {
    // Java would take the last letter of 5d or 5f for the name of a type.
    Column value =
        when(
            ColumnNames.column(name).rlike("[\\d.][dDfF]\\s*$").unary_$bang(),
            expr("try_cast(%s AS %s)".formatted(ColumnNames.quote(name), type.sql())));
    String expected =
        type instanceof DoubleType || type instanceof FloatType
            ? "a number such as -1234.5"
            : "of type " + type.simpleString();
    return orRefuse(name, value, expected, format);
  }

  private static Column orRefuse(String name, Column value, String expected, Format format) {
    String remedy =
        format == Format.CSV
            ? "; if it stands for a missing value, pass it as --option nullValue=..."
            : "";
    return when(
            ColumnNames.column(name).isNotNull(),
            coalesce(value, refusal(name, "which is not " + expected + remedy)))
        .as(name);
  }

  private static boolean isScalar(Model.Port input) {
    return input.type().shape().dims().stream().allMatch(length -> length == 1);
  }

  private static boolean isText(Source source, String name) {
    return source.format().filter(Format::isText).isPresent()
        && source.rows().schema().apply(name).dataType() instanceof StringType;
  }

  private static Column refusal(String name, String complaint) {
    return raise_error(
        concat(
            lit("Column " + name + " has '"),
            ColumnNames.column(name).substr(1, 100),
            lit("', " + complaint)));
  }
}
