package dev.rowmajor.spark.expression;

import dev.rowmajor.kernels.Catalog;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.lang.Comprehension;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.spark.executor.Settings;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The operators that {@code tensor_op} can name: those of the catalog, and a session's own
 * definitions. Those are kept in its settings, so that any client can make them.
 */
public final class NamedOperators {
  private NamedOperators() {}

  /** Checks a source, and makes each of its definitions an operator of the session. */
  public static List<String> define(SparkSession session, String source) {
    List<String> names = Comprehension.all(source).stream().map(Operator::name).toList();
    names.forEach(NamedOperators::requireNew);
    names.forEach(name -> session.conf().set(Settings.OPERATOR_PREFIX + name, source));
    return names;
  }

  static Operator find(String name) {
    String key = Settings.OPERATOR_PREFIX + name;
    if (!SQLConf.get().contains(key)) {
      return Dispatcher.shared().catalog().operator(name);
    }
    requireNew(name);
    try {
      return Comprehension.of(SQLConf.get().getConfString(key), name);
    } catch (KernelException mistake) {
      throw mistake.in(key);
    }
  }

  private static void requireNew(String name) {
    Catalog catalog = Dispatcher.shared().catalog();
    if (catalog.findOperator(name).isPresent()) {
      throw new KernelException(
          ErrorCode.DUPLICATE_NAME,
          "%s%s: the operator %s is already registered by %s"
              .formatted(
                  Settings.OPERATOR_PREFIX, name, name, catalog.source(catalog.operator(name))));
    }
  }
}
