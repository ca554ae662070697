package dev.rowmajor.kernels.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class TensorTest {
  @Test
  void tensorsAreEqualByTypeShapeAndEveryValue() {
    float[] values = new float[20_000];
    Tensor zeros = Tensor.of(values);
    assertThat(Tensor.of(values)).isEqualTo(zeros).hasSameHashCodeAs(zeros);
    assertThat(zeros.reshape(Shape.of(2, 10_000))).isNotEqualTo(zeros);
    assertThat(zeros.cast(ElementType.FLOAT64)).isNotEqualTo(zeros);
    values[19_999] = 1;
    assertThat(Tensor.of(values)).isNotEqualTo(zeros);
    assertThat(zeros.get(19_999)).as("a tensor is a copy of its array").isZero();
  }

  @Test
  void aSliceTakesARangeOfEitherAxis() {
    Tensor matrix = Tensor.of(new double[][] {{1, 2, 3}, {4, 5, 6}});
    assertThat(matrix.slice(0, 1, Shape.of(1, 3))).isEqualTo(Tensor.of(new double[][] {{4, 5, 6}}));
    assertThat(matrix.slice(1, 1, Shape.of(2, 2)))
        .isEqualTo(Tensor.of(new double[][] {{2, 3}, {5, 6}}));
  }

  @Test
  void raggedMatrixIsRefused() {
    assertThatThrownBy(() -> Tensor.of(new double[][] {{1, 2}, {3}}))
        .hasMessageContaining("row 1 has 1");
  }

  @Test
  void shapeTooLargeForAnArrayIsRefused() {
    assertThatThrownBy(() -> Shape.of(1 << 16, 1 << 16)).hasMessageContaining("LIMIT_EXCEEDED");
  }
}
