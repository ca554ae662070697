package dev.rowmajor.kernels.lang;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.error.KernelException;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.runtime.Program;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class MutatedSourceTest {
  private static final int MUTANTS = Integer.getInteger("rowmajor.test.mutants", 1500);

  /** A mutant may lawfully ask for billions of steps. */
  private static final double MAX_OPERATIONS = 1e6;

  private static final Pattern TOKEN = Pattern.compile("\\w+|\\s+|[-+*<>=!&|]+|.");
  private static final List<String> WORDS =
      List.of(
          ("0 1 -1 2 65536 2147483647 -2147483648 1e39 0.5 + - * / % < == && || ! ? : , ( ) { } = += *=!"
                  + " min=! max= where in exists def bool int32 int64 double uint8 min exp # ->")
              .split(" ", -1));

  @Test
  @Timeout(600)
  void givesALocatedErrorOrAResult() {
    List<Sample> originals =
        Stream.concat(Models.all().stream(), Arithmetic.all().stream()).toList();
    Random random = new Random(RandomDefinition.FIRST_SEED);
    int ran = 0;
    for (int count = 0; count < MUTANTS; count++) {
      Sample original = RandomTerms.pick(random, originals);
      String source = mutate(original.source(), random);
      source = random.nextInt(4) == 0 ? mutate(source, random) : source;
      Sample mutant =
          new Sample(source, original.options(), original.constants(), original.rows(), 0);
      String place =
          "mutant %s of seed %s: %s".formatted(count, RandomDefinition.FIRST_SEED, source);
      try {
        ran += run(mutant) ? 1 : 0;
      } catch (KernelException error) {
        assertThat(error.detail())
            .as("%s", place)
            .matches("line \\d+, column \\d+: .+\\n  (?s:.*)\\n +\\^+");
      } catch (RuntimeException | StackOverflowError crash) {
        throw new AssertionError(place, crash);
      }
    }
    assertThat(ran).isGreaterThan(MUTANTS / 20);
  }

  private static boolean run(Sample mutant) {
    Graph graph = mutant.graph();
    if (graph.operationsPerRow() > MAX_OPERATIONS) {
      return false;
    }
    try (Program program = Engine.VECTOR.open(graph)) {
      mutant.run(program);
      return true;
    }
  }

  private static String mutate(String source, Random random) {
    List<String> tokens =
        new ArrayList<>(TOKEN.matcher(source).results().map(MatchResult::group).toList());
    int at = random.nextInt(tokens.size());
    String other = RandomTerms.pick(random, random.nextBoolean() ? tokens : WORDS);
    switch (random.nextInt(8)) {
      case 0 -> tokens.remove(at);
      case 1 -> tokens.add(at, other);
      case 2 -> Collections.swap(tokens, at, random.nextInt(tokens.size()));
      case 3 -> tokens.subList(at + 1, tokens.size()).clear();
      case 4 -> {
        StringBuilder text = new StringBuilder(source);
        text.setCharAt(
            random.nextInt(text.length()),
            (char) random.nextInt(random.nextBoolean() ? 128 : 1 << 16));
        return text.toString();
      }
      case 5 ->
          tokens.set(at, tokens.get(at) + " " + "+-*/%".charAt(random.nextInt(5)) + " " + other);
      default -> tokens.set(at, other);
    }
    return String.join("", tokens);
  }
}
