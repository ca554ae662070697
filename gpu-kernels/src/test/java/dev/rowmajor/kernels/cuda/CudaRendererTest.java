package dev.rowmajor.kernels.cuda;

import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.testing.Golden;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CudaRendererTest {
  @ParameterizedTest
  @ValueSource(ints = {5, 384})
  void everyLengthGivesTheGoldenSource(int length) throws IOException {
    Request request = Golden.layerNorm(length);
    Golden.check(
        "layer_norm.cu.txt", new CudaRenderer(Job.atFullPrecision(request)).render().source());
  }
}
