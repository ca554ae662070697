package dev.rowmajor.kernels.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.RunOptions;
import dev.rowmajor.kernels.runtime.Batch;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import dev.rowmajor.kernels.testing.ChildJvm;
import dev.rowmajor.kernels.testing.TestGpu;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A kernel that really reads a bad address, which spoils the GPU for the rest of its process. */
class FatalErrorTest {
  static final class Victim {
    private static final Case SAMPLE = Cases.perceptron(Case.SEED, 8, 64, 32, 2);

    public static void main(String[] arguments) {
      try (Program auto = open(DeviceChoice.AUTO);
          Batch batch = auto.newBatch(9)) {
        SAMPLE.fill(batch, 0, 9);
        batch.submit(9);
        assertThat(batch.await().onGpu()).isTrue();

        readBadAddress();
        SAMPLE.fill(batch, 9, 9);
        batch.submit(9);
        assertThat(batch.await().onGpu()).isFalse();
        SAMPLE.check(batch, 9, 9);
      }
      assertThatThrownBy(() -> open(DeviceChoice.GPU)).hasMessageContaining("DEVICE_LOST");
      Dispatcher.releaseIdle();
    }

    private static Program open(DeviceChoice choice) {
      return Dispatcher.shared()
          .open(SAMPLE.graph(), List.of(Shape.of(8)), RunOptions.on(choice).with(GpuRig.on("0")));
    }

    private static void readBadAddress() {
      Card card = Card.visible().get(0);
      String source =
          "extern \"C\" __global__ void "
              + CudaRenderer.ENTRY
              + "(long long at) { *(int*) at += 1; }";
      byte[] cubin = Toolkit.load(Driver.initialize()).nvrtc().compile(source, card.architecture());
      Context context = new Context(card);
      assertThatThrownBy(
              () ->
                  context.run(
                      () -> {
                        Stream stream = new Stream();
                        new KernelModule(cubin, CudaRenderer.ENTRY)
                            .launch(stream, 1, 1, new long[] {256});
                        stream.synchronize();
                      }))
          .hasMessageContaining("ILLEGAL_ADDRESS");
    }
  }

  @Test
  @Tag("gpu")
  void theJvmSurvivesAndFinishesOnTheCpu() throws Exception {
    ChildJvm.start(Victim.class, TestGpu.environment()).output();
  }
}
