package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.malformed;
import static dev.rowmajor.kernels.format.Refusals.quote;
import static dev.rowmajor.kernels.format.Refusals.unsupported;
import static java.util.stream.Collectors.joining;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import dev.rowmajor.kernels.graph.Value;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The supported ONNX operators, each with its translation. */
final class OnnxOperators {
  /**
   * Exporters such as skl2onnx name the oldest opset that has their operators, so older ones are
   * read too. Forms that were replaced before opset 11 have attributes that are refused, but for
   * these.
   */
  static final Map<String, Integer> OLDEST_OPSETS =
      Map.of("Tile", 6, "Selu", 6, "PRelu", 7, "Dropout", 7, "BatchNormalization", 7, "OneHot", 11);

  static final int ANY_NUMBER = Integer.MAX_VALUE;

  /**
   * How to translate one operator.
   *
   * @param attributes all that it understands. Any other might change the result, and is refused.
   * @param takesStrings whether its inputs may be other than numbers
   */
  record Rule(
      int maxInputs,
      List<String> attributes,
      boolean takesStrings,
      Function<OnnxNode, List<OnnxValue>> translation) {
    /** Checks what can be told without the inputs. */
    Rule check(NodeProto node) {
      if (node.getInputCount() > maxInputs) {
        throw malformed(
            "takes at most %d inputs, but has %d".formatted(maxInputs, node.getInputCount()));
      }
      List<String> given = node.getAttributeList().stream().map(AttributeProto::getName).toList();
      Set<String> seen = new HashSet<>();
      for (String name : given) {
        if (!seen.add(name)) {
          throw malformed("has the attribute %s twice".formatted(quote(name)));
        }
      }
      if (!attributes.containsAll(given)) {
        throw unsupported(
            "the attribute "
                + Refusals.clip(
                    given.stream()
                        .filter(name -> !attributes.contains(name))
                        .collect(joining(", "))));
      }
      return this;
    }

    List<OnnxValue> translate(OnnxNode node) {
      for (OnnxValue given : node.inputsGiven()) {
        if (given.kind() == OnnxValue.Kind.MAP && !node.isIdentity()) {
          throw unsupported("a map as an input");
        }
        if (given.kind().isString() && !takesStrings) {
          throw unsupported("strings as an input");
        }
      }
      return translation.apply(node);
    }
  }

  static final OnnxOperators ALL = new OnnxOperators();

  private final SortedMap<String, Rule> rules = new TreeMap<>();

  private OnnxOperators() {
    OnnxMath.addTo(this);
    OnnxActivations.addTo(this);
    OnnxSources.addTo(this);
    OnnxShapes.addTo(this);
    OnnxIndexing.addTo(this);
    OnnxReductions.addTo(this);
    OnnxNorms.addTo(this);
    OnnxProducts.addTo(this);
    OnnxAttention.addTo(this);
    OnnxLinearModels.addTo(this);
    OnnxPreprocessing.addTo(this);
  }

  /** The rule for an operator, whose name starts with its domain unless that is the default. */
  Optional<Rule> find(String qualifiedName) {
    return Optional.ofNullable(rules.get(qualifiedName));
  }

  SortedMap<String, Rule> rules() {
    return Collections.unmodifiableSortedMap(rules);
  }

  /** An operator on numbers with one output. Its signature is its name and then its attributes. */
  void numeric(String signature, int maxInputs, Function<OnnxNode, Value> translation) {
    several(signature, maxInputs, node -> List.of(translation.apply(node)));
  }

  void several(String signature, int maxInputs, Function<OnnxNode, List<Value>> translation) {
    add(
        signature,
        maxInputs,
        false,
        node -> translation.apply(node).stream().map(OnnxValue::numbers).toList());
  }

  /** An operator that only moves its first input's values, be they numbers or strings. */
  void moving(String signature, int maxInputs, Function<OnnxNode, Value> translation) {
    movingSeveral(signature, maxInputs, node -> List.of(translation.apply(node)));
  }

  void movingSeveral(String signature, int maxInputs, Function<OnnxNode, List<Value>> translation) {
    general(
        signature,
        maxInputs,
        node -> {
          OnnxValue.Kind kind = node.operand(0).kind();
          if (node.inputsGiven().stream().skip(1).anyMatch(given -> given.kind().isString())) {
            throw unsupported("strings as any input but the first");
          }
          return translation.apply(node).stream().map(value -> OnnxValue.of(value, kind)).toList();
        });
  }

  /** An operator that picks among the values of its inputs, from number {@code first} on. */
  void merging(String signature, int maxInputs, int first, Function<OnnxNode, Value> translation) {
    general(
        signature,
        maxInputs,
        node -> {
          OnnxValue.Kind kind = node.commonKind(first);
          return List.of(OnnxValue.of(translation.apply(node), kind));
        });
  }

  /** An operator that says for itself what its outputs stand for. */
  void general(String signature, int maxInputs, Function<OnnxNode, List<OnnxValue>> translation) {
    add(signature, maxInputs, true, translation);
  }

  private void add(
      String signature,
      int maxInputs,
      boolean takesStrings,
      Function<OnnxNode, List<OnnxValue>> translation) {
    List<String> words = List.of(signature.split(" ", -1));
    rules.put(
        words.get(0),
        new Rule(maxInputs, words.subList(1, words.size()), takesStrings, translation));
  }
}
