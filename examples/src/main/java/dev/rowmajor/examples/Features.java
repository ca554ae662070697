package dev.rowmajor.examples;

import dev.rowmajor.spark.Model;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.UserDefinedType;

/** Decides which of the input's columns feed a model. */
final class Features {
  private Features() {}

  static Column[] choose(Model model, Source source, List<String> given) {
    ColumnNames names = new ColumnNames(source);
    List<String> chosen =
        given.isEmpty()
            ? infer(model, source, names)
            : given.stream()
                .flatMap(name -> inOrder(source, name, names.resolve(List.of(name), "--columns")))
                .toList();
    List<Model.Port> inputs = model.inputs();
    return IntStream.range(0, chosen.size())
        .mapToObj(
            index ->
                TextValues.parsed(
                    source,
                    chosen.get(index),
                    inputs.get(Math.min(index, inputs.size() - 1)),
                    chosen.size() == inputs.size()))
        .toArray(Column[]::new);
  }

  /** In the input's order, or where it has none, in that of the numbers in their names. */
  private static Stream<String> inOrder(Source source, String pattern, List<String> names) {
    List<String> ordered = names.size() == 1 ? names : source.ordered().get();
    if (ordered.containsAll(names)) {
      return ordered.stream().filter(names::contains);
    }
    if (names.stream().map(name -> name.replaceFirst("\\d+(?=\\D*$)", "0")).distinct().count()
        > 1) {
      throw new Mistake(
          "the input gives no order to %s, which '%s' stands for; list them one by one, or pass --schema"
              .formatted(ColumnNames.listed(names), pattern));
    }
    return names.stream()
        .sorted(Comparator.comparingInt(String::length).thenComparing(name -> name));
  }

  private static List<String> infer(Model model, Source source, ColumnNames names) {
    List<String> inputs = model.columns();
    List<String> lacking = inputs.stream().filter(input -> names.find(input).isEmpty()).toList();
    if (lacking.isEmpty()) {
      return inputs.stream().map(input -> names.find(input).orElseThrow()).toList();
    }
    List<String> tensors =
        Stream.of(source.rows().schema().fields())
            .filter(
                f -> f.dataType() instanceof ArrayType || f.dataType() instanceof UserDefinedType)
            .map(StructField::name)
            .toList();
    if (inputs.size() == 1 && tensors.size() == 1) {
      return tensors;
    }
    throw names.missing(
        "the model takes %s, which the input lacks".formatted(lacking),
        " To feed it others, list them with --columns.");
  }
}
