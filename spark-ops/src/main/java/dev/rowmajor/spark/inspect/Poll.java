package dev.rowmajor.spark.inspect;

import dev.rowmajor.spark.shim.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.BlockManagerId;
import scala.Function1;
import scala.reflect.ClassTag$;

/** One task on each executor, which answers a question there. */
final class Poll extends RDD<byte[]> {
  /** What is asked. It runs inside a task, and answers with rows of text. */
  interface Question extends Supplier<List<List<String>>>, Serializable {}

  /** Spark moves a task whose executor stays busy, so that executor has to be asked again. */
  private static final int MAX_ROUNDS = 3;

  private record Answer(String executor, List<List<String>> rows) implements Serializable {}

  private record Seat(int index, List<String> locations) implements Partition {}

  private final List<Seat> seats = new ArrayList<>();
  private final Question question;

  private Poll(SparkContext context, List<BlockManagerId> executors, Question question) {
    super(context, Scala.seq(List.of()), ClassTag$.MODULE$.apply(byte[].class));
    this.question = question;
    for (BlockManagerId executor : executors) {
      String location = "executor_" + executor.host() + "_" + executor.executorId();
      seats.add(new Seat(seats.size(), List.of(location)));
    }
    if (seats.isEmpty()) {
      // With dynamic allocation, only a task brings an executor into being.
      seats.add(new Seat(0, List.of()));
    }
  }

  /** Each executor's answer by its id. One that was too busy to take a task has none. */
  static Map<String, Optional<List<List<String>>>> ask(SparkContext context, Question question) {
    Map<String, Optional<List<List<String>>>> answers =
        new TreeMap<>(
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
    List<BlockManagerId> silent =
        new ArrayList<>(Scala.list(context.env().blockManager().master().getMemoryStatus().keys()));
    silent.removeIf(executor -> executor.isDriver() && !context.isLocal());
    for (int round = 0; round == 0 || (round < MAX_ROUNDS && !silent.isEmpty()); round++) {
      // Bytes pass through either of Spark's serializers with nothing to register.
      Object replies =
          context.runJob(
              new Poll(context, silent, question),
              (Function1<scala.collection.Iterator<byte[]>, byte[]> & Serializable)
                  scala.collection.Iterator::next,
              ClassTag$.MODULE$.apply(byte[].class));
      for (byte[] reply : (byte[][]) replies) {
        Answer answer = org.apache.spark.util.Utils.deserialize(reply, Poll.class.getClassLoader());
        answers.put(answer.executor(), Optional.of(answer.rows()));
      }
      silent.removeIf(executor -> answers.containsKey(executor.executorId()));
    }
    silent.forEach(executor -> answers.put(executor.executorId(), Optional.empty()));
    return answers;
  }

  @Override
  public Partition[] getPartitions() {
    return seats.toArray(Partition[]::new);
  }

  @Override
  public scala.collection.immutable.List<String> getPreferredLocations(Partition partition) {
    return Scala.seq(((Seat) partition).locations());
  }

  @Override
  public scala.collection.Iterator<byte[]> compute(Partition partition, TaskContext task) {
    Answer answer = new Answer(SparkEnv.get().executorId(), question.get());
    return Scala.iterator(List.of(SerializationUtils.serialize(answer)).iterator());
  }
}
