package dev.rowmajor.examples.bench;

import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.Tensor;

/** The comprehensions that the benchmarks time. */
final class Definitions {
  static final String LAYER =
      """
      def layer(float(I) X, float(O, I) W, float(O) B) -> (Y) {
        Y(o) +=! X(i) * W(o, i)
        Y(o) = max(Y(o) + B(o), 0)
      }""";

  static final String COSINE =
      """
      def cosine(float(D) A, float(D) B) -> (similarity) {
        ab +=! A(d) * B(d)
        aa +=! A(d) * A(d)
        bb +=! B(d) * B(d)
        similarity = ab / sqrt(aa * bb)
      }""";

  static final String NEAREST =
      """
      def nearest(float(D) P, float(C, D) Centres) -> (which) {
        Gap(c) +=! e * e where e = P(d) - Centres(c, d)
        best min=! Gap(c)
        which min=! Gap(c) == best ? c : C
      }""";

  static final String BAG =
      """
      def bag(int32(L) Ids, float(V, D) Table) -> (Mean) {
        Sum(d) +=! Table(Ids(l), d)
        Mean(d) = Sum(d) / L
      }""";

  static final String CONVOLUTION =
      """
      def convolution(float(C, H, W) X, float(F, C, KH, KW) K) -> (Y) {
        Y(f, h, w) +=! X(c, h + kh, w + kw) * K(f, c, kh, kw)
      }""";

  static final String POOLING =
      """
      def pooling(float(C, H, W) X) -> (Y) {
        Y(c, h, w) max=! X(c, 2 * h + kh, 2 * w + kw) where kh in 0:2, kw in 0:2
      }""";

  private Definitions() {}

  /** Seeded normal values. */
  static Tensor weights(int... dims) {
    Shape shape = Shape.of(dims);
    return Tensor.of(Workload.normal(shape.size(), shape.size())).reshape(shape);
  }
}
