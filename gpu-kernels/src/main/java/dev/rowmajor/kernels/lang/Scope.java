package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The tensors and sizes that a definition has declared or assigned so far. */
final class Scope {
  /** What is fixed about a tensor before its lengths are. */
  record Kind(ElementType element, int rank) {}

  private final Set<String> inputs = new HashSet<>();
  private final Set<String> outputs = new HashSet<>();
  private final Set<String> sizes = new HashSet<>();
  private final Set<String> assigned = new HashSet<>();
  private final Map<String, Kind> kinds = new HashMap<>();

  Scope(Syntax.Def definition) {
    definition.inputs().forEach(input -> declare(input, inputs));
    definition.outputs().forEach(output -> declare(output, outputs));
  }

  private void declare(Syntax.Declaration declaration, Set<String> group) {
    requireRank(declaration.name(), declaration.dims().size());
    for (Span dim : declaration.dims()) {
      if (Character.isDigit(dim.text().charAt(0))) {
        Typing.numeral(dim, dim, /* negative= */ false);
      } else if (!isSize(dim.text())) {
        requireNew(dim);
        sizes.add(dim.text());
      }
    }
    Span name = declaration.name();
    requireNew(name);
    if (inputs.size() + outputs.size() == Limits.PARAMETERS) {
      throw name.error(
          ErrorCode.LIMIT_EXCEEDED,
          "a definition may have " + Limits.PARAMETERS + " inputs and outputs");
    }
    group.add(name.text());
    declaration
        .element()
        .ifPresent(element -> kinds.put(name.text(), new Kind(element, declaration.dims().size())));
  }

  static void requireRank(Span tensor, int rank) {
    if (rank > Shape.MAX_RANK) {
      throw tensor.error(ErrorCode.LIMIT_EXCEEDED, "a tensor may have " + Shape.MAX_RANK + " axes");
    }
  }

  void requireNew(Span name) {
    Builtin.refuse(name);
    if (isTensor(name.text()) || isSize(name.text())) {
      throw name.error(
          ErrorCode.DUPLICATE_NAME, "%s is already %s".formatted(name, describe(name.text())));
    }
  }

  /** What a declared name is, in words. */
  String describe(String name) {
    return isSize(name)
        ? "a size"
        : isInput(name) ? "an input" : outputs.contains(name) ? "an output" : "a tensor";
  }

  boolean isSize(String name) {
    return sizes.contains(name);
  }

  boolean isInput(String name) {
    return inputs.contains(name);
  }

  boolean isTensor(String name) {
    return hasValues(name) || outputs.contains(name);
  }

  boolean hasValues(String name) {
    return isInput(name) || assigned.contains(name);
  }

  Optional<Kind> kind(String tensor) {
    return Optional.ofNullable(kinds.get(tensor));
  }

  void assign(String tensor, Kind kind) {
    assigned.add(tensor);
    kinds.put(tensor, kind);
  }
}
