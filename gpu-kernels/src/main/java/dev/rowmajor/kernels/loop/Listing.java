package dev.rowmajor.kernels.loop;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Source text under construction, in a language with braces. Extents and strides, but for a
 * window's short ones, are not printed: they become the arguments {@code s0}, {@code s1} and so on,
 * so that one compiled kernel serves every size. All names are made here, and none comes from a
 * user.
 */
public final class Listing {
  private static final int MAX_LITERAL_EXTENT = 3;

  private final StringBuilder text = new StringBuilder();
  private final List<Integer> sizes = new ArrayList<>();
  private final Map<Axis, String> axes = new LinkedHashMap<>();
  private int depth;
  private int variableCount;

  /** Starts {@code depth} levels in. */
  public Listing(int depth) {
    this.depth = depth;
  }

  public void line(String line) {
    text.append("  ".repeat(depth)).append(line).append('\n');
  }

  /** Prints {@code header} and the block that {@code body} prints. */
  public void block(String header, Runnable body) {
    line(header + " {");
    depth++;
    body.run();
    depth--;
    line("}");
  }

  /** Declares a new variable and gives its name. */
  public String declare(String type, String value) {
    String name = "v" + variableCount++;
    line(type + " " + name + " = " + value + ";");
    return name;
  }

  /** The name of a new run-time argument that has this value. */
  public String size(int value) {
    sizes.add(value);
    return "s" + (sizes.size() - 1);
  }

  /**
   * An axis's extent as one of {@code siblings} nested loops. That of a window, such as 3 by 3, is
   * a literal: so short a loop costs more than its body unless the compiler can write it out.
   */
  public String extent(Axis axis, int siblings) {
    return siblings > 1 && axis.extent() <= MAX_LITERAL_EXTENT
        ? "" + axis.extent()
        : size(axis.extent());
  }

  /** The name of an axis's loop variable. */
  public String index(Axis axis) {
    return axes.computeIfAbsent(axis, unnamed -> "i" + axes.size());
  }

  /** An address inside the loops of all its axes, given the variables that hold its terms. */
  String address(Index address, List<String> variables) {
    List<String> terms = new ArrayList<>();
    axes.forEach(
        (axis, name) -> {
          int stride = address.stride(axis);
          if (stride != 0) {
            terms.add(stride == 1 ? name : name + " * " + size(stride));
          }
        });
    terms.addAll(variables);
    if (address.offset() != 0) {
      terms.add(size(address.offset()));
    }
    return terms.isEmpty() ? "0" : String.join(" + ", terms);
  }

  /** The run-time arguments' values, in order. */
  public int[] sizes() {
    return sizes.stream().mapToInt(Integer::intValue).toArray();
  }

  /** {@code template} once for each run-time argument, with its number in place of {@code #}. */
  public String forEachSize(String template) {
    return IntStream.range(0, sizes.size())
        .mapToObj(index -> template.replace("#", Integer.toString(index)))
        .collect(joining());
  }

  public String text() {
    return text.toString();
  }
}
