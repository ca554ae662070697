package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.loop.Primitive;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Resolves the names in one statement's expressions, and gives them types. */
final class Resolver {
  /** Every index so far, with the place where it first appears. */
  final Map<String, Span> indices = new LinkedHashMap<>();

  private final Scope scope;
  private final Span target;
  private final Map<String, Term> bindings = new HashMap<>();
  private final IdentityHashMap<Term, Integer> weights = new IdentityHashMap<>();

  Resolver(Scope scope, Span target) {
    this.scope = scope;
    this.target = target;
  }

  /** Takes a name for an index. */
  void index(Span name) {
    Builtin.refuse(name);
    String text = name.text();
    if (scope.isTensor(text)
        || scope.isSize(text)
        || bindings.containsKey(text)
        || text.equals(target.text())) {
      throw name.error(
          ErrorCode.MISUSED_NAME,
          "%s is %s, not an index"
              .formatted(name, bindings.containsKey(text) ? "a binding" : scope.describe(text)));
    }
    indices.putIfAbsent(text, name);
    if (indices.size() > Limits.INDICES) {
      throw name.error(
          ErrorCode.LIMIT_EXCEEDED, "a statement may have " + Limits.INDICES + " indices");
    }
  }

  void bind(Span name, Term value) {
    scope.requireNew(name);
    if (indices.containsKey(name.text())
        || name.text().equals(target.text())
        || bindings.put(name.text(), value) != null) {
      throw name.error(ErrorCode.DUPLICATE_NAME, "this statement already has a " + name);
    }
  }

  Term resolve(Syntax.Node node) {
    List<Syntax.Node> written = node.parts();
    if (node.head().text().equals("-")
        && written.size() == 1
        && written.get(0).form() == Syntax.Form.NUMBER) {
      return Typing.numeral(written.get(0).head(), node.span(), /* negative= */ true);
    }
    List<Term> parts = new ArrayList<>();
    for (Syntax.Node part : written) {
      parts.add(resolve(part));
    }
    Term term =
        switch (node.form()) {
          case NUMBER -> Typing.numeral(node.head(), node.span(), /* negative= */ false);
          case NAME -> name(node.head());
          case CALL -> call(node, parts);
          case OPERATOR -> Typing.operator(node.head().text(), node.span(), parts);
        };
    if (!parts.isEmpty()) {
      weights.put(term, 1 + parts.stream().mapToInt(this::weight).sum());
    }
    if (weight(term) > Limits.STATEMENT_TERMS) {
      throw node.span()
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              "a statement may have "
                  + Limits.STATEMENT_TERMS
                  + " terms, with its bindings written out");
    }
    return term;
  }

  /** The terms that it would take to write one out without bindings. */
  int weight(Term term) {
    return weights.getOrDefault(term, 1);
  }

  private Term name(Span name) {
    Term bound = bindings.get(name.text());
    if (bound != null) {
      return bound;
    } else if (scope.isTensor(name.text()) || name.text().equals(target.text())) {
      Scope.Kind kind = readable(name);
      if (kind.rank() > 0) {
        throw name.error(
            ErrorCode.MISUSED_NAME,
            "%s is a tensor of rank %s, not a scalar; give it subscripts"
                .formatted(name, kind.rank()));
      }
      return new Term.Read(kind.element(), name, name.text(), List.of());
    } else if (!scope.isSize(name.text())) {
      index(name);
    }
    return new Term.Variable(name, !scope.isSize(name.text()));
  }

  private Term call(Syntax.Node node, List<Term> parts) {
    String name = node.head().text();
    Optional<ElementType> element = Parser.element(node.head());
    Optional<Builtin> builtin = Builtin.named(name);
    if (element.isPresent()) {
      return new Term.Conversion(element.get(), node.span(), exactly(1, "argument", node, parts));
    } else if (builtin.isPresent()) {
      return Typing.application(
          builtin.get(), node.span(), exactly(builtin.get().arity(), "argument", node, parts));
    } else if (name.matches("min|max")) {
      Primitive extreme = name.equals("min") ? Primitive.MIN : Primitive.MAX;
      return Typing.arithmetic(extreme, node.span(), exactly(2, "argument", node, parts));
    } else if (scope.isSize(name) || indices.containsKey(name) || bindings.containsKey(name)) {
      throw node.head().error(ErrorCode.MISUSED_NAME, name + " is a single number, not a tensor");
    }
    Scope.Kind kind = readable(node.head());
    exactly(kind.rank(), "subscript", node, parts)
        .forEach(part -> Typing.integer(part, "a subscript"));
    return new Term.Read(kind.element(), node.span(), name, parts);
  }

  private Scope.Kind readable(Span name) {
    if (scope.hasValues(name.text())) {
      return scope.kind(name.text()).orElseThrow();
    } else if (name.text().equals(target.text())) {
      throw name.error(
          ErrorCode.SELF_READ, "%s is read before any statement has assigned it".formatted(name));
    }
    throw scope.isTensor(name.text())
        ? name.error(
            ErrorCode.UNASSIGNED_TENSOR, "%s is read before it is assigned".formatted(name))
        : name.error(
            ErrorCode.UNKNOWN_NAME,
            "there is no tensor or function "
                + name
                + (Builtin.named("f" + name).isPresent() ? "; did you mean f" + name + "?" : ""));
  }

  private static List<Term> exactly(int count, String noun, Syntax.Node node, List<Term> parts) {
    if (parts.size() != count) {
      throw arity(node.span(), node.head(), count, noun, parts.size());
    }
    return parts;
  }

  static KernelException arity(Span place, Span name, int count, String noun, int given) {
    return place.error(
        ErrorCode.WRONG_ARITY,
        "%s takes %s %s%s, but got %s".formatted(name, count, noun, count == 1 ? "" : "s", given));
  }
}
