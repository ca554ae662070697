package dev.rowmajor.examples;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/** What the catalog says of the tables that some rows come from, through any views. */
final class Tables {
  private Tables() {}

  static List<Path> locations(Dataset<?> rows) {
    return behind(rows)
        .filter(table -> table.storage().locationUri().isDefined())
        .map(table -> new Path(table.location()))
        .toList();
  }

  /** Whether one is CSV or JSON, and leaves it to Spark to turn what is malformed into nulls. */
  static boolean areLenient(Dataset<?> rows) {
    return behind(rows)
        .anyMatch(
            table ->
                table.provider().exists(name -> name.matches("(?i)csv|json"))
                    && !table.storage().properties().keySet().exists("mode"::equalsIgnoreCase));
  }

  private static Stream<CatalogTable> behind(Dataset<?> rows) {
    List<CatalogTable> tables = new ArrayList<>();
    rows.queryExecution()
        .analyzed()
        .collectLeaves()
        .foreach(
            leaf ->
                leaf instanceof HiveTableRelation hive
                    ? tables.add(hive.tableMeta())
                    : leaf instanceof LogicalRelation files
                        && files.catalogTable().exists(tables::add));
    return tables.stream();
  }
}
