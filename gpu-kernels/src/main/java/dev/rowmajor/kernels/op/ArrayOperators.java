package dev.rowmajor.kernels.op;

import dev.rowmajor.kernels.loop.Reducer;
import java.util.List;
import java.util.stream.Stream;

/**
 * The operators by which models move and fold values along axes, which count from 0. Like {@link
 * MathOperators}, they have a dot in their names.
 */
public final class ArrayOperators {
  public static final Operator PERMUTE =
      new Permute(schema("permute", "any", "x: T", "axes: list(int)"));
  public static final Operator EXPAND = new Expand(schema("expand", "any", "x: T", "shape: shape"));
  public static final Operator SLICE =
      new Slice(
          schema("slice", "any", "x: T", "axis: int", "start: int", "step: int", "length: int"));
  public static final Operator CONCAT = new Concat(schema("concat", "any", "x+: T", "axis: int"));
  public static final Operator GATHER =
      new Gather(schema("gather", "any", "x: T, indices: int64", "axis: int"));
  public static final Operator GATHER_ELEMENTS =
      new GatherElements(schema("gather_elements", "any", "x: T, indices: int64", "axis: int"));
  public static final Operator CUMULATIVE_SUM =
      new CumulativeSum(schema("cumulative_sum", "number", "x: T", "axis: int"));
  public static final Operator SUM = reduction("sum", "number", Reducer.SUM);
  public static final Operator PRODUCT = reduction("product", "number", Reducer.PRODUCT);
  public static final Operator MAX = reduction("max", "number", Reducer.MAX);
  public static final Operator MIN = reduction("min", "number", Reducer.MIN);
  public static final Operator MEAN = reduction("mean", "float", Reducer.SUM);
  public static final Operator LOOKUP =
      new Lookup(
          Schema.named("lookup")
              .type("K: number")
              .type("V: any")
              .inputs("x: K", "keys: K", "values: V", "otherwise: V")
              .outputs("y: V")
              .build()
              .internal("array"));

  private ArrayOperators() {}

  static List<Operator> all() {
    return List.of(
        PERMUTE,
        EXPAND,
        SLICE,
        CONCAT,
        GATHER,
        GATHER_ELEMENTS,
        CUMULATIVE_SUM,
        SUM,
        PRODUCT,
        MAX,
        MIN,
        MEAN,
        LOOKUP);
  }

  private static Operator reduction(String name, String types, Reducer reducer) {
    return new Reduction(
        schema(name, types, "x: T", "axes: list(int)"), reducer, name.equals("mean"));
  }

  private static Schema schema(String name, String types, String inputs, String... attributes) {
    SchemaBuilder builder =
        Schema.named(name).type("T: " + types).inputs(inputs.split(",", -1)).outputs("y: T");
    Stream.of(attributes).forEach(builder::attribute);
    return builder.build().internal("array");
  }
}
