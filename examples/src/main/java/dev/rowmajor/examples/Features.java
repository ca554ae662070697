package dev.rowmajor.examples;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.spark.Model;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** Decides which of a table's columns feed a model. */
final class Features {
  private Features() {}

  static Column[] choose(Model model, StructType table, List<String> given) {
    return (given.isEmpty() ? infer(model, table) : given)
        .stream()
            // Quoted, so that a dot or a backtick is part of the name.
            .map(name -> functions.col("`" + name.replace("`", "``") + "`"))
            .toArray(Column[]::new);
  }

  private static List<String> infer(Model model, StructType table) {
    List<String> inputs = model.columns();
    List<String> columns = List.of(table.fieldNames());
    if (inputs.stream().allMatch(input -> columns.stream().anyMatch(input::equalsIgnoreCase))) {
      return inputs;
    }
    List<String> tensors =
        Stream.of(table.fields())
            .filter(
                f -> f.dataType() instanceof ArrayType || f.dataType() instanceof UserDefinedType)
            .map(StructField::name)
            .toList();
    if (inputs.size() == 1 && tensors.size() == 1) {
      return tensors;
    }
    throw new KernelException(
        ErrorCode.INVALID_ARGUMENT,
        "the model's inputs are %s and the table's columns are %s; choose among them with --columns"
            .formatted(inputs, columns));
  }
}
