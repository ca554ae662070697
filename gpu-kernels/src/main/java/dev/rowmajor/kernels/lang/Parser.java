package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Reads a source by recursive descent. */
final class Parser {
  private static final Set<String> KEYWORDS = Set.of("def", "where", "in", "exists");
  private static final Pattern RESERVED_TYPE =
      Pattern.compile("u?int(8|16)|uint(32|64)|b?float16|half|byte");

  /** From the loosest to the tightest. */
  private static final List<Set<String>> BINARY =
      List.of(
          Set.of("||"),
          Set.of("&&"),
          Set.of("<", "<=", ">", ">=", "==", "!="),
          Set.of("+", "-"),
          Set.of("*", "/", "%"));

  private final Tokens tokens;
  private int nesting;
  private int statementTerms;

  private Parser(String source) {
    tokens = new Tokens(source);
  }

  static List<Syntax.Def> parse(String source) {
    Parser parser = new Parser(source);
    List<Syntax.Def> all = new ArrayList<>();
    do {
      all.add(parser.definition());
    } while (!parser.tokens.at(""));
    return all;
  }

  /** The element type that a word names, if it names one. */
  static Optional<ElementType> element(Span word) {
    return ElementType.named(
        switch (word.text()) {
          case "float" -> "float32";
          case "double" -> "float64";
          default -> word.text();
        });
  }

  private Syntax.Def definition() {
    tokens.expect("def");
    Span name = name();
    List<Syntax.Declaration> inputs = list(() -> declaration(/* typed= */ true));
    tokens.expect("->");
    List<Syntax.Declaration> outputs = list(() -> declaration(/* typed= */ false));
    if (outputs.isEmpty()) {
      throw tokens.previous().error(ErrorCode.SYNTAX_ERROR, "a definition needs an output");
    }
    tokens.expect("{");
    List<Syntax.Assignment> body = new ArrayList<>();
    do {
      body.add(statement());
    } while (atWord());
    tokens.expect("}");
    return new Syntax.Def(name, inputs, outputs, body);
  }

  private Syntax.Declaration declaration(boolean typed) {
    refuseReservedType();
    Optional<ElementType> element = element(tokens.peek());
    if (element.isEmpty()) {
      if (typed) {
        throw tokens.expected("a type, such as float(N)");
      }
      return new Syntax.Declaration(name(), element, List.of());
    }
    tokens.take();
    List<Span> dims = tokens.at("(") ? list(this::dim) : List.of();
    return new Syntax.Declaration(name(), element, dims);
  }

  private Span dim() {
    return tokens.peek().text().matches("\\d+") ? tokens.take() : name();
  }

  private Syntax.Assignment statement() {
    statementTerms = 0;
    Span target = name();
    List<Span> indices = tokens.at("(") ? list(this::name) : List.of();
    if (!tokens.peek().text().matches("=|([+*]|min|max)=!?")) {
      throw tokens.expected("an assignment, such as '=' or '+=!'");
    }
    Span assign = tokens.take();
    Syntax.Node value = expression();
    List<Syntax.Clause> clauses = new ArrayList<>();
    for (boolean more = tokens.skip("where"); more; more = tokens.skip(",")) {
      clauses.add(clause());
    }
    return new Syntax.Assignment(target, indices, assign, value, clauses);
  }

  private Syntax.Clause clause() {
    if (tokens.skip("exists")) {
      return new Syntax.Exists(expression());
    }
    Span name = name();
    if (tokens.skip("=")) {
      return new Syntax.Let(name, expression());
    } else if (!tokens.skip("in")) {
      throw tokens.expected("'in' or '='");
    }
    Syntax.Node from = expression();
    tokens.expect(":");
    return new Syntax.In(name, from, expression());
  }

  private Syntax.Node expression() {
    return nested(
        () -> {
          Span first = tokens.peek();
          Syntax.Node condition = binary(0);
          if (!tokens.at("?")) {
            return condition;
          }
          Span mark = tokens.take();
          Syntax.Node then = expression();
          tokens.expect(":");
          return node(Syntax.Form.OPERATOR, mark, first, List.of(condition, then, expression()));
        });
  }

  private Syntax.Node binary(int level) {
    if (level == BINARY.size()) {
      return unary();
    }
    Span first = tokens.peek();
    Syntax.Node left = binary(level + 1);
    while (BINARY.get(level).contains(tokens.peek().text())) {
      Span operator = tokens.take();
      left = node(Syntax.Form.OPERATOR, operator, first, List.of(left, binary(level + 1)));
    }
    return left;
  }

  private Syntax.Node unary() {
    Span first = tokens.peek();
    if (tokens.skip("-") || tokens.skip("!")) {
      return node(Syntax.Form.OPERATOR, first, first, List.of(nested(this::unary)));
    } else if (tokens.skip("(")) {
      Syntax.Node inside = expression();
      tokens.expect(")");
      return inside;
    } else if (first.text().matches("[\\d.].*")) {
      return node(Syntax.Form.NUMBER, tokens.take(), first, List.of());
    } else if (element(first).isPresent()) {
      return node(Syntax.Form.CALL, tokens.take(), first, list(this::expression));
    } else if (!atWord()) {
      throw tokens.expected("a value");
    }
    Span name = name();
    return tokens.at("(")
        ? node(Syntax.Form.CALL, name, first, list(this::expression))
        : node(Syntax.Form.NAME, name, first, List.of());
  }

  private Syntax.Node node(Syntax.Form form, Span head, Span first, List<Syntax.Node> parts) {
    if (++statementTerms > Limits.STATEMENT_TERMS) {
      throw head.error(
          ErrorCode.LIMIT_EXCEEDED, "a statement may have " + Limits.STATEMENT_TERMS + " terms");
    }
    return new Syntax.Node(form, head, parts, first.through(tokens.previous()));
  }

  private Syntax.Node nested(Supplier<Syntax.Node> inside) {
    if (++nesting > Limits.NESTING) {
      throw tokens
          .peek()
          .error(ErrorCode.LIMIT_EXCEEDED, "expressions may nest " + Limits.NESTING + " deep");
    }
    Syntax.Node result = inside.get();
    nesting--;
    return result;
  }

  private <T> List<T> list(Supplier<T> item) {
    tokens.expect("(");
    List<T> items = new ArrayList<>();
    for (boolean more = !tokens.at(")"); more; more = tokens.skip(",")) {
      items.add(item.get());
    }
    tokens.expect(")");
    return items;
  }

  private Span name() {
    refuseReservedType();
    if (!atWord() || element(tokens.peek()).isPresent()) {
      throw tokens.expected("a name");
    }
    return tokens.take();
  }

  private boolean atWord() {
    String text = tokens.peek().text();
    return text.matches("[A-Za-z_]\\w*") && !KEYWORDS.contains(text);
  }

  private void refuseReservedType() {
    if (RESERVED_TYPE.matcher(tokens.peek().text()).matches()) {
      throw tokens
          .peek()
          .error(
              ErrorCode.RESERVED_TYPE,
              "the type %s is reserved; the types are %s"
                  .formatted(tokens.peek(), List.of(ElementType.values())));
    }
  }
}
