package dev.rowmajor.kernels;

import static dev.rowmajor.kernels.Fakes.SCALE;
import static dev.rowmajor.kernels.Fakes.SCALING;
import static dev.rowmajor.kernels.Fakes.assertFails;
import static dev.rowmajor.kernels.Fakes.dispatcher;
import static dev.rowmajor.kernels.Fakes.graph;
import static dev.rowmajor.kernels.Fakes.open;
import static dev.rowmajor.kernels.Fakes.row;
import static dev.rowmajor.kernels.Fakes.scale;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT32;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT64;
import static dev.rowmajor.kernels.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.cpu.CpuKernels;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Constant;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Attributes;
import dev.rowmajor.kernels.op.Operators;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.registry.KernelSpec;
import dev.rowmajor.kernels.registry.Port;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.registry.Selection;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import dev.rowmajor.kernels.testing.Case;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which kernel wins a request, and what is said of the others. */
class SelectionTest {
  private static final Graph FOUR = graph(SCALE, FLOAT32, 4);

  private static Selection<?> select(Graph graph, Wishes wishes, KernelSpec<?>... kernels) {
    return new KernelRegistry(List.of(kernels))
        .select(CpuKernels.CPU, Request.of(graph.calls().get(0), wishes));
  }

  private static String winner(Graph graph, Wishes wishes, KernelSpec<?>... kernels) {
    return select(graph, wishes, kernels).kernel().engine();
  }

  private static Graph dense(int inputs, int outputs) {
    Tensor weight = Case.random(TensorType.of(FLOAT32, outputs, inputs), new Random(Case.SEED));
    return graph(
        TensorType.of(FLOAT32, inputs), x -> Call.of(Operators.DENSE, x, new Constant(weight)));
  }

  @Test
  void theHighestPriorityWins() {
    Selection<?> selection =
        select(
            FOUR,
            Wishes.NONE,
            scale("a").priority(1).build(SCALING),
            scale("b").priority(2).build(SCALING));
    assertThat(selection.kernel().engine()).isEqualTo("b");
    assertThat(selection.losers()).containsExactly("a has a lower priority");
  }

  @Test
  void aKernelForTheTypeBeatsAWildcardWhichTakesTheOtherTypes() {
    KernelSpec<?>[] kernels = {
      scale("all").build(SCALING), scale("single").port("x", Port.of(FLOAT32)).build(SCALING)
    };
    assertThat(select(FOUR, Wishes.NONE, kernels).losers())
        .containsExactly("all is less specialised");
    assertThat(winner(graph(SCALE, INT64, 4), Wishes.NONE, kernels)).isEqualTo("all");
  }

  @Test
  void kernelsOfOneEngineAreToldApartByWhatTheyAccept() {
    assertThat(
            select(
                    FOUR,
                    Wishes.NONE,
                    scale("k").port("x", Port.of(FLOAT32)).build(SCALING),
                    scale("k").port("x", Port.of(FLOAT64)).build(SCALING))
                .losers())
        .containsExactly("k (x: float64, row-major) is no exact match");
  }

  @Test
  void anExactMatchBeatsPriorityAndPreference() {
    Selection<?> selection =
        select(
            FOUR,
            Wishes.NONE.preferring(KernelSpec.ENGINE, "wide", 9),
            scale("exact").priority(0).build(SCALING),
            scale("wide").port(KernelSpec.ANY, Port.of(FLOAT64)).build(SCALING));
    assertThat(selection.losers()).containsExactly("wide is no exact match");
  }

  @ParameterizedTest
  @CsvSource({"1, any", "2, short", "4, short", "5, any"})
  void aSizeRangeIncludesItsEnds(int length, String engine) {
    assertThat(
            winner(
                graph(SCALE, FLOAT32, 9, length),
                Wishes.NONE,
                scale("any").build(SCALING),
                scale("short").port("x", Port.ANY.length(-1, 2, 4)).build(SCALING),
                scale("cube").priority(999).port("y", Port.ANY.length(2, 0, 99)).build(SCALING)))
        .isEqualTo(engine);
  }

  @Test
  void aKernelMayBeSpecialisedToAnAttributesValue() {
    KernelSpec<?>[] kernels = {
      scale("any").build(SCALING), scale("twice").attribute("factor", 2).build(SCALING)
    };
    assertThat(winner(FOUR, Wishes.NONE, kernels)).isEqualTo("twice");
    Graph thrice =
        graph(
            TensorType.of(FLOAT32, 4),
            x -> new Call(SCALE, List.of(x), Attributes.of("factor", 3)));
    assertThat(select(thrice, Wishes.NONE, kernels).losers())
        .containsExactly("twice needs factor = 2");
  }

  @Test
  void aMandatoryAttributeRulesOutKernelsThatLackIt() {
    Selection<?> selection =
        select(
            FOUR,
            Wishes.NONE.requiring("stable", true),
            scale("a").build(SCALING),
            scale("b").attribute("stable", false).build(SCALING),
            scale("c").priority(0).attribute("stable", true).build(SCALING));
    assertThat(selection.kernel().engine()).isEqualTo("c");
    assertThat(selection.losers())
        .hasSize(2)
        .allMatch(loser -> loser.endsWith("lacks the mandatory stable = true"));
  }

  @ParameterizedTest
  @CsvSource({"3, both", "5, one"})
  void theWeightsOfPreferredAttributesAddUpAndBeatPriority(int weight, String engine) {
    Wishes wishes =
        Wishes.NONE.preferring("a", 1, 2).preferring("b", 1, 2).preferring("c", 1, weight);
    assertThat(
            winner(
                FOUR,
                wishes,
                scale("none").priority(999).build(SCALING),
                scale("both").attribute("a", 1).attribute("b", 1).build(SCALING),
                scale("one").attribute("c", 1).build(SCALING)))
        .isEqualTo(engine);
  }

  @Test
  void aPreferredEngineGivesWayWhereAPinnedOneFails() {
    KernelSpec<?>[] kernels = {
      scale("fast").build(SCALING),
      scale("slow")
          .priority(0)
          .requires("a vector", r -> r.head().type().shape().rank() == 1)
          .build(SCALING)
    };
    Graph matrix = graph(SCALE, FLOAT32, 2, 2);
    Wishes preferred = Wishes.NONE.preferring(KernelSpec.ENGINE, "slow", 1);
    assertThat(select(FOUR, preferred, kernels).losers()).containsExactly("fast is less preferred");
    assertThat(winner(matrix, preferred, kernels)).isEqualTo("fast");
    Wishes pinned = Wishes.NONE.pinning("scale", "slow").pinning("scale", "fast");
    assertThat(winner(FOUR, pinned, kernels)).isEqualTo("slow");
    assertFails(ErrorCode.NO_KERNEL, () -> select(matrix, pinned, kernels))
        .hasMessageEndingWith("fast is not the pinned engine, slow; slow needs a vector");
  }

  @Test
  void anEnginePinnedForAllOperatorsLeavesThoseThatItHasNoKernelFor() {
    Graph graph = graph(TensorType.of(FLOAT32, 2), x -> Call.of(Operators.RELU, Call.of(SCALE, x)));
    Dispatcher dispatcher = dispatcher(scale("mine").build(SCALING));
    Program program = open(dispatcher, graph, Wishes.NONE.pinning(KernelSpec.ANY, "plain-loop"));
    assertThat(program.kernels()).containsExactly("scale: mine", "relu: plain-loop");
    assertThat(row(program, -1, 2)).containsExactly(0, 4);
    assertFails(
            ErrorCode.INVALID_ARGUMENT,
            () -> open(dispatcher, graph, Wishes.NONE.pinning("relu", "mien")))
        .hasMessageContainingAll("no engine 'mien'", "mine");
  }

  @Test
  void aKernelThatDeclinesGivesItsReasonAndTheNextRuns() {
    Selection<?> selection =
        select(
            FOUR,
            Wishes.NONE,
            scale("picky")
                .declines(request -> Optional.of("dislikes " + request.name()))
                .build(SCALING),
            scale("willing").priority(0).build(SCALING));
    assertThat(selection.kernel().engine()).isEqualTo("willing");
    assertThat(selection.losers()).containsExactly("picky dislikes scale");
  }

  @Test
  void theOrderOfRegistrationPlaysNoPart() {
    List<KernelSpec<?>> kernels = new ArrayList<>();
    Stream.of("d", "b", "c", "e").forEach(engine -> kernels.add(scale(engine).build(SCALING)));
    kernels.add(scale("a").priority(1).build(SCALING));
    Random random = new Random(Case.SEED);
    for (int round = 0; round < 20; round++) {
      Collections.shuffle(kernels, random);
      assertThat(select(FOUR, Wishes.NONE, kernels.toArray(KernelSpec<?>[]::new)).losers())
          .containsExactly(
              "c ties, and its name comes later",
              "d ties, and its name comes later",
              "e ties, and its name comes later",
              "a has a lower priority");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "64, 1, 9, vector-dot",
    "131, 1, 1, vector-dot",
    "63, 1, 9, vector-product",
    "64, 2, 9, vector-product",
    "64, 2, 1, vector-row",
    "37, 211, 1, vector-row"
  })
  void builtInKernelsForOneOutputAndOneRowAreChosenBySize(
      int inputs, int outputs, int rows, String engine) {
    Graph graph = dense(inputs, outputs);
    Program program = open(Dispatcher.shared(), graph, Wishes.NONE.withMaxRows(rows));
    assertThat(program.kernels()).containsExactly("dense: " + engine);
    new Case(engine, graph, inputs).check(program, rows);
    assertThatThrownBy(() -> program.newBatch(rows + 1)).hasMessageContaining("1 to " + rows);
  }

  @Test
  void aUsersKernelForABuiltInOperatorIsNotFusedAway() {
    Dispatcher dispatcher =
        dispatcher(
            KernelSpec.of("relu", CpuKernels.CPU, "mine")
                .build(request -> context -> context.output(0).set(0, 7)));
    Graph graph =
        graph(
            TensorType.of(FLOAT32),
            x -> Call.of(Operators.ADD, Call.of(Operators.RELU, Call.of(Operators.TANH, x)), x));
    Program program = open(dispatcher, graph);
    assertThat(program.kernels()).hasSize(3).contains("relu: mine");
    assertThat(row(program, 1)).containsExactly(8);
  }
}
