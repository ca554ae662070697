package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.model.Network;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Tells which of a call's columns feed which of a model's inputs. */
final class ModelColumns {
  private ModelColumns() {}

  /** The columns for each input. */
  static List<List<Expression>> assign(
      Invocation invocation, Network model, List<Expression> given) {
    List<String> names = model.columns();
    List<Expression> columns = given;
    if (given.size() == 1 && given.get(0).dataType() instanceof StructType struct) {
      columns = names.stream().map(name -> field(invocation, given.get(0), struct, name)).toList();
    } else if (given.size() == names.size()) {
      requireInOrder(invocation, names, given);
    } else if (model.inputs().size() > 1 || given.isEmpty()) {
      throw invocation.error(
          "the model takes the inputs %s, but got %d columns; pass one for each, or one struct"
              .formatted(names, given.size()));
    }
    if (model.inputs().size() == 1) {
      return List.of(columns);
    }
    Iterator<Expression> each = columns.iterator();
    return model.inputs().stream()
        .map(
            input ->
                Stream.generate(each::next).limit(Math.max(1, input.columns().size())).toList())
        .toList();
  }

  private static void requireInOrder(
      Invocation invocation, List<String> names, List<Expression> given) {
    for (int index = 0; index < names.size(); index++) {
      String column = Argument.nameOf(given.get(index));
      int named = indexOf(names, column);
      if (named >= 0 && !names.get(named).equals(names.get(index))) {
        throw invocation.error(
            "column %s would feed the input '%s'; pass the columns in the order %s"
                .formatted(column, names.get(index), names));
      }
    }
  }

  private static Expression field(
      Invocation invocation, Expression struct, StructType type, String input) {
    List<String> fields = List.of(type.fieldNames());
    int index = indexOf(fields, input);
    if (index < 0) {
      throw invocation.error(
          "the struct has no field for the input '%s'; its fields are %s".formatted(input, fields));
    }
    return new GetStructField(struct, index, Option.apply(fields.get(index)));
  }

  /** Finds a name as Spark finds a column, but prefers an exact match. */
  private static int indexOf(List<String> names, String name) {
    if (names.contains(name) || SQLConf.get().caseSensitiveAnalysis()) {
      return names.indexOf(name);
    }
    return names.stream().map(name::equalsIgnoreCase).toList().indexOf(true);
  }
}
