package dev.rowmajor.kernels.format;

import static dev.rowmajor.kernels.format.TinyModel.withInput;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;

/** Small models with the structure of real exports. */
final class SampleModels {
  private SampleModels() {}

  /** As skl2onnx writes it: two numbers {@code x} and a string {@code plan}, into a classifier. */
  static TinyModel pipeline() {
    return withInput("N", 2)
        .input("plan", DataType.STRING, "N", 1)
        .nodes(
            """
            a = ai.onnx.ml.Imputer<imputed_value_floats=[3.0 4.0], replaced_value_float=NaN>(x)
            b = ai.onnx.ml.Scaler<offset=[1.0 2.0], scale=[0.5 0.25]>(a)
            c = ai.onnx.ml.OneHotEncoder<cats_strings=['free' 'pro']>(plan)
            d = Reshape(c, [-1 2])
            e = Concat<axis=1>(b, d)
            y, s = ai.onnx.ml.LinearClassifier<classlabels_strings=['stay' 'leave'], \
            coefficients=[-1.0 -2.0 -1.0 3.0 1.0 2.0 1.0 -3.0], intercepts=[0.0 0.0], \
            post_transform='LOGISTIC'>(e)
            p = ai.onnx.ml.Normalizer<norm='L1'>(s)
            odds = ai.onnx.ml.ZipMap<classlabels_strings=['stay' 'leave']>(p)
            """)
        .output("odds");
  }

  /** Pairwise products of the embeddings of three ids {@code x}, and the best two items. */
  static TinyModel recommender(Object batch) {
    return new TinyModel()
        .input("x", DataType.INT64, batch, 3)
        .random("table", 5, 2)
        .random("w", 4, 10)
        .nodes(
            """
            e = Gather(table, x)
            dots = Einsum<equation='bik,bjk->bij'>(e, e)
            lower = Trilu<upper=0>(dots, -1)
            flat = Flatten(lower)
            padded = Pad(flat, [0 1 0 0])
            l, r = Split<axis=1, num_outputs=2>(padded)
            sums = CumSum(l, 1)
            both = Concat<axis=1>(r, sums)
            scores = Gemm<transB=1>(both, w)
            y, items = TopK(scores, [2])
            """)
        .output("items");
  }

  /** Attention with two heads over {@code x}, whose shapes are computed as PyTorch does. */
  static TinyModel encoder(Object batch, Object length) {
    return withInput(batch, length, 4)
        .random("w", 4, 4)
        .random("s", 4)
        .nodes(
            """
            shape = Shape(x)
            lead = Slice(shape, [0], [2])
            split = Concat<axis=0>(lead, [2 -1])
            p = MatMul(x, w)
            heads = Reshape(p, split)
            q = Transpose<perm=[0 2 1 3]>(heads)
            k = Transpose<perm=[0 2 3 1]>(heads)
            scores = MatMul(q, k)
            weights = Softmax(scores)
            mixed = MatMul(weights, q)
            back = Transpose<perm=[0 2 1 3]>(mixed)
            joined = Reshape(back, shape)
            sum = Add(x, joined)
            normal = LayerNormalization(sum, s, s)
            y = ReduceMean<keepdims=0>(normal, [1])
            """);
  }
}
