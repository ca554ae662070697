package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.tensor.ElementType;
import java.util.List;
import java.util.Optional;

/** A source as it was written. A name or a number is the span that spells it. */
final class Syntax {
  private Syntax() {}

  record Def(
      Span name, List<Declaration> inputs, List<Declaration> outputs, List<Assignment> body) {}

  /** An input or an output. Only an output may lack a type, and then it has no dims either. */
  record Declaration(Span name, Optional<ElementType> element, List<Span> dims) {}

  record Assignment(
      Span target, List<Span> indices, Span assign, Node value, List<Clause> clauses) {}

  /** What follows {@code where}. */
  sealed interface Clause {}

  record In(Span index, Node from, Node to) implements Clause {}

  record Let(Span name, Node value) implements Clause {}

  record Exists(Node value) implements Clause {}

  enum Form {
    NUMBER,
    NAME,
    /** A read, a cast or a function. */
    CALL,
    /** A unary or binary operator, or {@code ?:}. */
    OPERATOR
  }

  /** An expression, whose {@code head} is its number, its name or its operator. */
  record Node(Form form, Span head, List<Node> parts, Span span) {}
}
