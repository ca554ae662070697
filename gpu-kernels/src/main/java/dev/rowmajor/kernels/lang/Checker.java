package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.loop.Reducer;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Checks a definition's statements in order, as far as that can be done without sizes. */
final class Checker {
  private static final Map<String, Reducer> REDUCERS =
      Map.of("+", Reducer.SUM, "*", Reducer.PRODUCT, "min", Reducer.MIN, "max", Reducer.MAX);

  private final Scope scope;
  private int terms;

  private Checker(Syntax.Def definition) {
    scope = new Scope(definition);
  }

  static List<Statement> check(Syntax.Def definition) {
    Builtin.refuse(definition.name());
    Checker checker = new Checker(definition);
    List<Statement> statements = definition.body().stream().map(checker::statement).toList();
    for (Syntax.Declaration output : definition.outputs()) {
      if (!checker.scope.hasValues(output.name().text())) {
        throw output
            .name()
            .error(
                ErrorCode.UNASSIGNED_TENSOR,
                "the output %s is never assigned".formatted(output.name()));
      }
    }
    return statements;
  }

  private Statement statement(Syntax.Assignment written) {
    Span target = written.target();
    String assign = written.assign().text();
    Optional<Reducer> reducer =
        Optional.ofNullable(REDUCERS.get(assign.substring(0, assign.indexOf('='))));
    boolean keeps = reducer.isPresent() && !assign.endsWith("!");
    checkTarget(written, keeps);

    Resolver resolver = new Resolver(scope, target);
    for (Span index : written.indices()) {
      if (resolver.indices.containsKey(index.text())) {
        throw index.error(
            ErrorCode.DUPLICATE_NAME, "the left-hand index %s appears twice".formatted(index));
      }
      resolver.index(index);
    }
    Map<String, Statement.Bounds> bounds = new HashMap<>();
    List<Term> witnesses = new ArrayList<>();
    for (Syntax.Clause clause : written.clauses()) {
      if (clause instanceof Syntax.Let let) {
        resolver.bind(let.name(), resolver.resolve(let.value()));
      } else if (clause instanceof Syntax.Exists exists) {
        witnesses.add(counted(resolver, exists.value()));
      } else if (clause instanceof Syntax.In range) {
        resolver.index(range.index());
        Statement.Bounds given =
            new Statement.Bounds(bound(resolver, range.from()), bound(resolver, range.to()));
        if (bounds.put(range.index().text(), given) != null) {
          throw range
              .index()
              .error(ErrorCode.DUPLICATE_NAME, range.index() + " already has a range");
        }
      }
    }
    Term value = counted(resolver, written.value());
    ElementType type = targetType(written, reducer, value);

    // An index of a binding that nothing uses is no part of the statement.
    Set<String> used = new HashSet<>(bounds.keySet());
    List<String> left = written.indices().stream().map(Span::text).toList();
    used.addAll(left);
    Stream.concat(Stream.of(value), witnesses.stream())
        .forEach(term -> used.addAll(term.indices()));
    resolver.indices.keySet().retainAll(used);

    Statement statement =
        new Statement(
            target,
            type,
            left,
            reducer,
            keeps,
            Typing.widen(value, type),
            resolver.indices,
            bounds,
            witnesses);
    checkReads(statement);
    scope.assign(target.text(), new Scope.Kind(type, left.size()));
    return statement;
  }

  private void checkTarget(Syntax.Assignment written, boolean keeps) {
    Span target = written.target();
    Builtin.refuse(target);
    Scope.requireRank(target, written.indices().size());
    if (scope.isInput(target.text())) {
      throw target.error(
          ErrorCode.WRITE_TO_INPUT, "%s is an input, and so cannot be assigned".formatted(target));
    } else if (scope.isSize(target.text())) {
      throw target.error(ErrorCode.MISUSED_NAME, target + " is a size, not a tensor");
    }
    int given = written.indices().size();
    int rank = scope.kind(target.text()).map(Scope.Kind::rank).orElse(given);
    if (rank != given) {
      throw Resolver.arity(target, target, rank, "subscript", given);
    } else if (keeps && !scope.hasValues(target.text())) {
      throw written
          .assign()
          .error(
              ErrorCode.UNASSIGNED_TENSOR,
              "%s has no values to fold into yet; use %s! to start afresh"
                  .formatted(target, written.assign()));
    }
  }

  private ElementType targetType(Syntax.Assignment written, Optional<Reducer> reducer, Term value) {
    Optional<ElementType> fixed = scope.kind(written.target().text()).map(Scope.Kind::element);
    // Of bools, the least and the greatest are bools too, if the target wants one.
    boolean selects = reducer.filter(Set.of(Reducer.MIN, Reducer.MAX)::contains).isPresent();
    ElementType needed =
        reducer.isEmpty() || (selects && fixed.isPresent())
            ? value.type()
            : value.type().wider(ElementType.INT32);
    ElementType type = fixed.orElse(needed);
    if (type.wider(needed) != type) {
      throw written
          .value()
          .span()
          .error(
              ErrorCode.NARROWING,
              "%s holds %s, but this gives %s; cast it, or widen %s"
                  .formatted(written.target(), type, needed, written.target()));
    }
    return type;
  }

  private static void checkReads(Statement statement) {
    if (statement.reducer().isEmpty() && !statement.reduced().isEmpty()) {
      String index = statement.reduced().get(0);
      throw statement
          .place(index)
          .error(
              ErrorCode.MISSING_REDUCTION,
              "%s is not declared and not on the left, so it is an index to reduce over, which '=' cannot do; use a reduction such as '+=!'"
                  .formatted(index));
    }
    for (Term.Read read : statement.value().all(Term.Read.class)) {
      if (read.tensor().equals(statement.target().text())
          && (statement.reducer().isPresent()
              || !Term.plainSubscripts(read).equals(Optional.of(statement.left())))) {
        throw read.span()
            .error(
                ErrorCode.SELF_READ,
                "a statement may read its target only with '=', at exactly its left-hand subscripts");
      }
    }
  }

  private Term bound(Resolver resolver, Syntax.Node node) {
    Term bound = Typing.integer(counted(resolver, node), "a bound");
    for (Term term : bound.all(/* withBranches= */ true)) {
      boolean allowed =
          term instanceof Term.Read read
              ? read.parts().isEmpty() && scope.isInput(read.tensor())
              : !(term instanceof Term.Variable variable && variable.isIndex());
      if (!allowed || !term.type().isInteger()) {
        throw term.span()
            .error(
                ErrorCode.INVALID_RANGE,
                "a bound may use only whole numbers, sizes and integer scalar inputs");
      }
    }
    return bound;
  }

  private Term counted(Resolver resolver, Syntax.Node node) {
    Term term = resolver.resolve(node);
    terms += resolver.weight(term);
    if (terms > Limits.DEFINITION_TERMS) {
      throw node.span()
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              "a definition may have " + Limits.DEFINITION_TERMS + " terms");
    }
    return term;
  }
}
