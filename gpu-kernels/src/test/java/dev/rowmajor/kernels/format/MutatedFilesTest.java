package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.attribute;
import static dev.rowmajor.kernels.format.TinyModel.withInput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Constants;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.model.Network;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.testing.Reference;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class MutatedFilesTest {
  private static final long SEED = 20_260_101;
  private static final int MUTANTS = Integer.getInteger("rowmajor.test.mutants", 2000);

  /** The reference is too slow for more. */
  private static final double MAX_SCORED_OPERATIONS = 1e5;

  /** Changes go where the structure is, since any bytes at all make valid weights. */
  private static final int STRUCTURED_BYTES = 2400;

  private static final byte[] SIDE_FILE = MemoryFile.resourceBytes("/digits-torch/model.onnx.data");

  private static final Set<ErrorCode> FILE_ERRORS =
      Set.of(
          ErrorCode.UNREADABLE_FILE,
          ErrorCode.MALFORMED_FILE,
          ErrorCode.UNSUPPORTED_MODEL,
          ErrorCode.LIMIT_EXCEEDED);

  static Stream<Arguments> samples() {
    Consumer<DataFile> model = OnnxFiles::read;
    Consumer<DataFile> scored = MutatedFilesTest::readAndScore;
    Consumer<DataFile> array = file -> TensorFiles.read(file, Optional.empty());
    Consumer<DataFile> weights = file -> TensorFiles.read(file, Optional.of("0.weight"));
    TinyModel varied =
        withInput("N", "length", 2)
            .counting("w", 2, 2)
            .counting("s", 2)
            .node("a = MatMul(x, w)")
            .node("b = LayerNormalization(a, s, s)", attribute("axis", 2))
            .node("c = Flatten(b)", attribute("axis", 1))
            .node("d = Gemm(c, w, s)", attribute("alpha", 2f), attribute("transB", 1))
            .node("e = Constant()", attribute("value_int", 2))
            .node("f = Cast(e)", attribute("to", 1))
            .node("g = Div(d, f)")
            .node("h, m = Dropout(g)")
            .node("y = Softmax(h)", attribute("axis", 1));
    return Stream.of(
        argumentSet("exported model", MemoryFile.resourceBytes("/digits-torch/model.onnx"), model),
        argumentSet("varied model", varied.bytes(), model),
        argumentSet("pipeline", SampleModels.pipeline().bytes(), scored),
        argumentSet("recommender", SampleModels.recommender(4).bytes(), scored),
        argumentSet("encoder", SampleModels.encoder("N", "length").bytes(), scored),
        argumentSet("npy", MemoryFile.resourceBytes("fortran.npy"), array),
        argumentSet(
            "safetensors", MemoryFile.resourceBytes("/digits-torch/weights.safetensors"), weights));
  }

  /** A model that loads must also describe itself, and score a row or refuse it cleanly. */
  private static void readAndScore(DataFile file) {
    Network network = OnnxFiles.read(file).network();
    assertThat(network.describe()).startsWith("Inputs");
    Graph sample = network.sample();
    if (sample.operationsPerRow() + sample.bytesPerRow() < MAX_SCORED_OPERATIONS) {
      IntStream.range(0, sample.inputs().size()).forEach(network::missingValues);
      List<Number[]> zeros =
          sample.inputs().stream()
              .map(input -> Constants.numbers(Tensor.fill(input.type(), values -> {})))
              .toList();
      try {
        Reference.exactly(sample, zeros);
      } catch (KernelException badRow) {
        assertThat(badRow.code()).isEqualTo(ErrorCode.OUT_OF_RANGE);
      }
    }
  }

  private static MemoryFile file(byte[] content) {
    return MemoryFile.of("sample", content).beside("model.onnx.data", SIDE_FILE);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aMutantGivesAResultOrACleanError(byte[] valid, Consumer<DataFile> reader) {
    reader.accept(file(valid));
    assertClean(random -> mutate(valid, random), reader);
  }

  static Stream<TinyModel> models() {
    return Stream.of(
        SampleModels.pipeline(), SampleModels.recommender(4), SampleModels.encoder("N", "length"));
  }

  /** Few changed bytes get past the parser, so these changes are made to the parsed graph. */
  @ParameterizedTest
  @MethodSource("models")
  void aRewiredGraphGivesAResultOrACleanError(TinyModel model) throws IOException {
    ModelProto valid = ModelProto.parseFrom(model.bytes());
    assertClean(random -> rewire(valid, random), MutatedFilesTest::readAndScore);
  }

  private static void assertClean(Function<Random, byte[]> mutants, Consumer<DataFile> reader) {
    Random random = new Random(SEED);
    for (int mutant = 0; mutant < MUTANTS; mutant++) {
      try {
        reader.accept(file(mutants.apply(random)));
      } catch (RuntimeException e) {
        if (!(e instanceof KernelException refusal
            && FILE_ERRORS.contains(refusal.code())
            && refusal.detail().startsWith("sample: ")
            && !(refusal.getCause() instanceof OutOfMemoryError))) {
          throw new AssertionError("mutant %d of seed %d".formatted(mutant, SEED), e);
        }
      }
    }
  }

  private static byte[] rewire(ModelProto valid, Random random) {
    ModelProto.Builder model = valid.toBuilder();
    GraphProto.Builder graph = model.getGraphBuilder();
    for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
      int at = random.nextInt(graph.getNodeCount());
      NodeProto.Builder node = graph.getNodeBuilder(at);
      String earlier = pick(graph.getNode(random.nextInt(at + 1)).getInputList(), random);
      long number =
          pick(
              List.of(0L, 0L, 1L, 2L, 3L, -1L, -2L, 1L << 31, Long.MAX_VALUE, Long.MIN_VALUE),
              random);
      switch (random.nextInt(7)) {
        case 0, 1 -> {
          String name = pick(List.copyOf(OnnxOperators.ALL.rules().keySet()), random);
          int dot = name.lastIndexOf('.');
          node.clearAttribute()
              .setDomain(name.substring(0, Math.max(0, dot)))
              .setOpType(name.substring(dot + 1));
        }
        case 2 -> node.setInput(random.nextInt(node.getInputCount()), earlier);
        case 3 -> node.addInput(earlier);
        case 4 ->
            node.getAttributeBuilderList().forEach(attribute -> change(attribute, number, random));
        case 5 -> {
          TensorProto.Builder tensor = pick(graph.getInitializerBuilderList(), random);
          if (tensor.getInt64DataCount() > 0) {
            tensor.setInt64Data(random.nextInt(tensor.getInt64DataCount()), number);
          }
        }
        default ->
            pick(
                    graph
                        .getInputBuilder(0)
                        .getTypeBuilder()
                        .getTensorTypeBuilder()
                        .getShapeBuilder()
                        .getDimBuilderList(),
                    random)
                .setDimValue(number);
      }
    }
    return model.build().toByteArray();
  }

  private static void change(AttributeProto.Builder attribute, long number, Random random) {
    if (attribute.getIntsCount() > 0) {
      attribute.setInts(random.nextInt(attribute.getIntsCount()), number);
    } else if (random.nextBoolean()) {
      attribute.setI(number).clearFloats().clearStrings();
    }
  }

  private static <T> T pick(List<T> items, Random random) {
    return items.get(random.nextInt(items.size()));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aFileThatIsCutShortIsMalformed(byte[] valid, Consumer<DataFile> reader) {
    for (int length = 0; length < Math.min(valid.length, STRUCTURED_BYTES); length++) {
      file(Arrays.copyOf(valid, length)).assertRefused(reader, ErrorCode.MALFORMED_FILE, "sample");
    }
  }

  private static byte[] mutate(byte[] valid, Random random) {
    byte[] bytes = valid.clone();
    int range = Math.min(bytes.length, STRUCTURED_BYTES);
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int at = random.nextInt(range);
      int other = random.nextInt(range);
      switch (random.nextInt(5)) {
        case 0 -> bytes[at] = (byte) (bytes[at] ^ (1 << random.nextInt(8)));
        case 1 -> bytes[at] = (byte) random.nextInt(256);
        case 2 -> bytes[at] = (byte) random.nextInt(-1, 4);
        case 3 -> bytes[at] = (byte) ('0' + random.nextInt(10));
        default ->
            System.arraycopy(valid, other, bytes, at, Math.min(4, range - Math.max(at, other)));
      }
    }
    return bytes;
  }
}
