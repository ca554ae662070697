package dev.rowmajor.spark.executor;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Objects;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag$;

/**
 * A small handle on a tensor, equal to any other on the same content. Serialising it, as Spark does
 * for a task, writes a reference to a broadcast in place of the values.
 */
public final class Weights implements Serializable {
  private record Shipment(String applicationId, Broadcast<byte[][]> chunks) {}

  /** The one tensor of each content that is in use in this JVM. */
  private static final Cache<String, Tensor> TENSORS = Caffeine.newBuilder().weakValues().build();

  private static final Cache<Tensor, Shipment> SHIPMENTS =
      Caffeine.newBuilder().weakKeys().weakValues().build();

  /**
   * Holds each shipment until its tensor has gone, whereupon Spark removes the broadcast. A cache
   * would let go only when it is next used, which in an idle session is never.
   */
  private static final Cleaner KEEPER = Cleaner.create();

  /** Up to this size, values cost a task less than a broadcast of their own would. */
  private static final int MAX_INLINE_BYTES = 512;

  private final String digest;
  private final TensorType type;

  /** Set in the handle that was made from the tensor, and not in its serialised copies. */
  private final transient @Nullable Tensor original;

  private final byte @Nullable [][] inline;

  private volatile @Nullable Broadcast<byte[][]> chunks;

  public Weights(Tensor tensor) {
    digest = tensor.digest();
    type = tensor.type();
    original = TENSORS.get(digest, key -> tensor);
    inline = type.bytes() <= MAX_INLINE_BYTES ? TensorChunks.write(tensor) : null;
  }

  public TensorType type() {
    return type;
  }

  /** The tensor, which an executor fetches only if it does not have that content yet. */
  public Tensor tensor() {
    return original != null
        ? original
        : TENSORS.get(
            digest,
            key ->
                TensorChunks.read(
                    type, inline != null ? inline : Objects.requireNonNull(chunks).value()));
  }

  String digest() {
    return digest;
  }

  /** Broadcasts the values, unless this application has done so. */
  void broadcast() {
    if (original != null && inline == null) {
      SparkContext context = SparkContext$.MODULE$.getActive().get();
      chunks =
          SHIPMENTS.asMap().compute(original, (key, sent) -> ship(context, key, sent)).chunks();
    }
  }

  @SuppressWarnings("ReachabilityFenceUsage") // The action is there only to hold the shipment.
  private static Shipment ship(SparkContext context, Tensor tensor, @Nullable Shipment earlier) {
    if (earlier != null && earlier.applicationId().equals(context.applicationId())) {
      return earlier;
    }
    Shipment shipment =
        new Shipment(
            context.applicationId(),
            context.broadcast(TensorChunks.write(tensor), ClassTag$.MODULE$.apply(byte[][].class)));
    KEEPER.register(tensor, () -> Reference.reachabilityFence(shipment));
    return shipment;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    broadcast();
    out.defaultWriteObject();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Weights that && digest.equals(that.digest);
  }

  @Override
  public int hashCode() {
    return digest.hashCode();
  }

  @Override
  public String toString() {
    return type.toString();
  }
}
