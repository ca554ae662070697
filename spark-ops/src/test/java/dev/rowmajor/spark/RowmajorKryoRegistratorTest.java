package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Tensor;
import dev.rowmajor.kernels.tensor.TensorType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

final class RowmajorKryoRegistratorTest {
  private static final ClassTag<Object> ANY = ClassTag$.MODULE$.apply(Object.class);

  private final SparkConf settings =
      new SparkConf(false)
          .set("spark.kryo.registrationRequired", "true")
          .set("spark.kryoserializer.buffer.max", "1m")
          .set("spark.kryo.registrator", RowmajorKryoRegistrator.class.getName());

  @ParameterizedTest
  @EnumSource(ElementType.class)
  void aPartitionOfTensorsComesBackUnchanged(ElementType element) {
    Tensor twice = counting(element, 2, 3);
    Tensor[] tensors = {
      counting(element), twice, counting(element, 4, 0), null, counting(element, 65_537), twice
    };
    SerializerInstance kryo = new KryoSerializer(settings).newInstance();
    assertThat(kryo.deserialize(kryo.serialize(tensors, ANY), ANY)).isEqualTo(tensors);
  }

  @Test
  void aStreamTakesATensorLargerThanKryosBuffer() {
    Tensor tensor = counting(ElementType.FLOAT32, 1024, 1024);
    SerializerInstance kryo = new KryoSerializer(settings).newInstance();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (SerializationStream stream = kryo.serializeStream(bytes)) {
      stream.writeObject(tensor, ANY);
    }
    assertThat(
            kryo.deserializeStream(new ByteArrayInputStream(bytes.toByteArray())).readObject(ANY))
        .isEqualTo(tensor);
  }

  @Test
  void withoutItStrictKryoRefusesATensor() {
    SerializerInstance kryo =
        new KryoSerializer(settings.remove("spark.kryo.registrator")).newInstance();
    assertThatThrownBy(() -> kryo.serialize(counting(ElementType.FLOAT32, 2), ANY))
        .hasMessageContaining("not registered");
  }

  private static Tensor counting(ElementType element, int... dims) {
    return Tensor.fill(
        TensorType.of(element, dims),
        values -> IntStream.range(0, values.size()).forEach(at -> values.set(at, at - 7.5)));
  }
}
