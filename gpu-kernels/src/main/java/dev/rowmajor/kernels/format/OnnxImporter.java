package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.Refusals.malformed;
import static dev.rowmajor.kernels.format.Refusals.quote;
import static dev.rowmajor.kernels.format.Refusals.unsupported;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.SparseTensorProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Walks a model's nodes for inputs of fixed shapes, and builds their values. It carries on past
 * anything unsupported, so that one message tells the user all that stands in the way.
 */
final class OnnxImporter {
  /** What the inputs' first axis is. */
  enum Mode {
    /** An axis like any other. */
    WHOLE,
    BATCH,
    /** A batch of one row, for a model that was exported for any number. */
    ONE_OF_MANY
  }

  private static final int MAX_LISTED_PROBLEMS = 100;

  final OnnxProgram program;
  final Mode mode;
  private final Function<String, Tensor> weights;

  /** Every name in scope. Its value is empty if it depends on something unsupported. */
  private Map<String, Supplier<Optional<OnnxValue>>> values = new HashMap<>();

  private final Set<String> missingOperators = new TreeSet<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private final List<KernelException> mismatches = new ArrayList<>();

  OnnxImporter(OnnxProgram program, Function<String, Tensor> weights, Mode mode) {
    this.program = program;
    this.weights = weights;
    this.mode = mode;
  }

  /**
   * The outputs, in order.
   *
   * @throws KernelException with all that is unsupported, or else with the first shape that does
   *     not fit
   */
  List<OnnxValue> run(Function<ValueInfoProto, OnnxValue> inputs) {
    GraphProto graph = program.proto.getGraph();
    for (ValueInfoProto input : graph.getInputList()) {
      define(
          input.getName(), attempt("input " + quote(input.getName()), () -> inputs.apply(input)));
    }
    List<OnnxValue> outputs = walk(graph, /* main= */ true);
    List<String> all = new ArrayList<>(problems);
    if (!missingOperators.isEmpty()) {
      all.add(0, "operators: " + Refusals.list(missingOperators, ", ", MAX_LISTED_PROBLEMS));
    }
    if (!all.isEmpty()) {
      throw unsupported(
          "the model needs what is not supported:\n  "
              + Refusals.list(all, "\n  ", MAX_LISTED_PROBLEMS));
    } else if (!mismatches.isEmpty()) {
      throw mismatches.get(0);
    }
    return outputs;
  }

  /** The outputs of a subgraph, or none if one of them is unsupported. */
  List<OnnxValue> branch(GraphProto graph) {
    Map<String, Supplier<Optional<OnnxValue>>> outer = values;
    values = new HashMap<>(outer);
    try {
      return walk(graph, /* main= */ false);
    } finally {
      values = outer;
    }
  }

  private List<OnnxValue> walk(GraphProto graph, boolean main) {
    graph.getInitializerList().forEach(initializer -> declare(initializer, main));
    for (SparseTensorProto sparse : graph.getSparseInitializerList()) {
      problems.add("initializer " + quote(sparse.getValues().getName()) + ": a sparse tensor");
      define(sparse.getValues().getName(), Optional.empty());
    }
    graph.getNodeList().forEach(this::addNode);
    List<OnnxValue> outputs = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (ValueInfoProto output : graph.getOutputList()) {
      String place = "output " + quote(output.getName());
      if (!names.add(output.getName()) && main) {
        throw malformed(place + " is listed twice");
      }
      Optional<OnnxValue> found = lookUp(output.getName(), place);
      found.ifPresent(outputs::add);
      if (main && found.filter(value -> value.kind() == OnnxValue.Kind.TEXT).isPresent()) {
        problems.add(place + ": strings that are copied from an input");
      }
    }
    return outputs.size() == graph.getOutputCount() ? outputs : List.of();
  }

  private void declare(TensorProto initializer, boolean main) {
    String place = "initializer " + quote(initializer.getName());
    if (!main || !OnnxProgram.isWeight(initializer)) {
      define(initializer.getName(), attempt(place, () -> program.valueOf(initializer)));
      return;
    }
    define(initializer.getName(), Optional.empty());
    if (attempt(place, () -> OnnxTensors.encoding(initializer.getDataType())).isPresent()) {
      values.put(
          initializer.getName(),
          () ->
              attempt(
                  place,
                  () -> OnnxValue.numbers(new Constant(weights.apply(initializer.getName())))));
    }
  }

  private void addNode(NodeProto node) {
    boolean standard = OnnxProgram.isDefaultDomain(node.getDomain());
    String operator = standard ? node.getOpType() : node.getDomain() + "." + node.getOpType();
    String name =
        node.getName().isEmpty() && node.getOutputCount() > 0 ? node.getOutput(0) : node.getName();
    String place = Refusals.clip(operator) + " node " + quote(name);
    if (standard && program.opset() < OnnxOperators.OLDEST_OPSETS.getOrDefault(operator, 1)) {
      problems.add("opset %d; export with opset 11 or later".formatted(program.opset()));
    }
    Optional<OnnxOperators.Rule> found = OnnxOperators.ALL.find(operator);
    if (found.isEmpty()) {
      missingOperators.add(Refusals.clip(operator));
    }
    List<OnnxValue> results =
        found
            .flatMap(rule -> attempt(place, () -> rule.check(node)))
            .flatMap(
                rule ->
                    operands(node, place)
                        .flatMap(
                            operands ->
                                attempt(
                                    place,
                                    () -> rule.translate(new OnnxNode(this, node, operands)))))
            .orElse(List.of());
    if (!results.isEmpty() && results.size() < node.getOutputCount()) {
      throw malformed(
          "%s: gives at most %d outputs, but has %d"
              .formatted(place, results.size(), node.getOutputCount()));
    }
    for (int index = 0; index < node.getOutputCount(); index++) {
      define(
          node.getOutput(index),
          results.isEmpty() ? Optional.empty() : Optional.of(results.get(index)));
    }
  }

  /** A node's inputs, unless one of them depends on something unsupported. */
  private Optional<List<Optional<OnnxValue>>> operands(NodeProto node, String place) {
    List<Optional<OnnxValue>> operands = new ArrayList<>();
    for (String name : node.getInputList()) {
      Optional<OnnxValue> operand = name.isEmpty() ? Optional.empty() : lookUp(name, place);
      if (operand.isEmpty() && !name.isEmpty()) {
        return Optional.empty();
      }
      operands.add(operand);
    }
    return Optional.of(operands);
  }

  private Optional<OnnxValue> lookUp(String name, String user) {
    Supplier<Optional<OnnxValue>> value = values.get(name);
    if (value == null) {
      throw malformed("%s: nothing before it defines %s".formatted(user, quote(name)));
    }
    return value.get();
  }

  private void define(String name, Optional<OnnxValue> value) {
    // An empty name marks an output that is left out.
    if (!name.isEmpty() && values.put(name, () -> value) != null) {
      throw malformed(quote(name) + " is defined twice");
    }
  }

  /** Runs a step. What is unsupported or does not fit is noted, and gives no result. */
  private <T> Optional<T> attempt(String place, Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (ArithmeticException overflow) {
      mismatches.add(
          new KernelException(
              ErrorCode.SHAPE_MISMATCH, place + ": a length is out of range", overflow));
    } catch (KernelException e) {
      switch (e.code()) {
        // ONNX allows types that our operators refuse as a mismatch, such as integers in a product.
        case UNSUPPORTED_MODEL, TYPE_MISMATCH -> problems.add(place + ": " + e.detail());
        case SHAPE_MISMATCH, OUT_OF_RANGE, INVALID_ARGUMENT ->
            mismatches.add(
                new KernelException(ErrorCode.SHAPE_MISMATCH, place + ": " + e.detail(), e));
        default -> throw e.in(place);
      }
    }
    return Optional.empty();
  }
}
