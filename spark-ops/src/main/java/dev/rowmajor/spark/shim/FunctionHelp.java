package dev.rowmajor.spark.shim;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistryBase;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;

/**
 * What {@code DESCRIBE FUNCTION EXTENDED} shows.
 *
 * @param usage what follows the name
 * @param example a query, and on a second line any result
 */
public record FunctionHelp(String name, String usage, String example) {
  private static final String SOURCE = "java_udf";

  public ExpressionInfo info() {
    String examples =
        "%n    Examples:%n      > %s%n  ".formatted(example.replace("\n", "\n       "));
    return new ExpressionInfo(
        "dev.rowmajor.spark.functions",
        null,
        name,
        name + usage,
        "",
        examples,
        "",
        "",
        "",
        "",
        SOURCE);
  }

  /** Registers a temporary function with this help. */
  public <T> void register(
      FunctionRegistryBase<T> registry, Function<List<Expression>, T> builder) {
    registry.createOrReplaceTempFunction(name, given -> builder.apply(Scala.list(given)), SOURCE);
    // Releases differ in where they put a temporary function, and that call takes no help.
    for (FunctionIdentifier id : Scala.list(registry.listFunction())) {
      if (id.funcName().equalsIgnoreCase(name)
          && SOURCE.equals(registry.lookupFunction(id).get().getSource())) {
        var registered = registry.lookupFunctionBuilder(id).get();
        // Or Spark would warn that a function has been replaced.
        registry.dropFunction(id);
        registry.registerFunction(id, info(), registered);
      }
    }
  }
}
