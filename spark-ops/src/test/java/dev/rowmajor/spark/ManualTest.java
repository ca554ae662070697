package dev.rowmajor.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.error.ErrorCode;
import dev.rowmajor.spark.expression.SqlFunction;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Runs the examples in the README, the manual and {@code DESCRIBE FUNCTION EXTENDED}. */
final class ManualTest extends LocalSparkTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```(sql|java)\n(.*?)```");
  private static final Pattern FILE =
      Pattern.compile(
          "(?<=\\(['\"]|, \")(?:\\w+://.*?models/(\\w+(?:\\.onnx)?)|(\\w+\\.(?:onnx|safetensors)|saved))(?=['\"])");
  private static final String IMPORTS =
      """
      import static dev.rowmajor.kernels.tensor.ElementType.*;
      import static dev.rowmajor.spark.functions.*;
      import static org.apache.spark.sql.functions.col;
      import dev.rowmajor.kernels.Predictor;
      import dev.rowmajor.kernels.cpu.*;
      import dev.rowmajor.kernels.op.*;
      import dev.rowmajor.kernels.registry.*;
      import dev.rowmajor.kernels.tensor.Tensor;
      import dev.rowmajor.spark.*;
      import java.nio.file.Path;
      import java.util.*;
      import org.apache.spark.ml.Pipeline;
      import org.apache.spark.ml.PipelineStage;
      import org.apache.spark.ml.feature.VectorAssembler;
      """;

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(
              Stream.of(Path.of("../README.md")),
              docs.filter(page -> page.toString().endsWith(".md")).sorted())
          .toList();
    }
  }

  private String located(String code) {
    return FILE.matcher(code)
        .replaceAll(
            file -> Matcher.quoteReplacement(path(file.group(file.group(1) == null ? 2 : 1))));
  }

  private List<String> blocks(String language) throws IOException {
    List<String> blocks = new ArrayList<>();
    for (Path page : pages()) {
      BLOCK
          .matcher(Files.readString(page))
          .results()
          .filter(block -> block.group(1).equals(language))
          .forEach(block -> blocks.add(located(block.group(2))));
    }
    assertThat(blocks).hasSizeGreaterThan(5);
    return blocks;
  }

  @Test
  void theExamplesRun() throws Exception {
    String methods = blocks("java").stream().map("{%n%s}%n"::formatted).collect(joining());
    Path file =
        Files.writeString(
            folder.resolve("Examples.java"),
            IMPORTS
                + "public class Examples extends ManualExample { public void run() throws Exception {\n"
                + methods
                + "}}");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", file.toString()))
        .as("javac's status")
        .isZero();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      ManualExample examples =
          (ManualExample) loader.loadClass("Examples").getConstructor().newInstance();
      examples.prepare(spark, folder);
      examples.getClass().getMethod("run").invoke(examples);
    }
    for (String block : blocks("sql")) {
      for (String statement : block.replaceAll("--.*", "").strip().split(";", -1)) {
        // That operator is in examples/plugin, whose own test runs it.
        if (!statement.isBlank() && !statement.contains("'ewma'")) {
          assertThat(spark.sql(statement).collectAsList())
              .as(statement)
              .isNotEmpty()
              .noneMatch(Row::anyNull);
        }
      }
      Stream.of("preferEngines", "pinEngines")
          .forEach(name -> spark.conf().unset("spark.rowmajor." + name));
    }
  }

  @Test
  void eachFunctionHasAUsageAndATrueExample() throws IOException {
    Digits.copyTo(folder);
    Files.copy(folder.resolve("model.onnx"), folder.resolve("digits.onnx"));
    Stream<String> names =
        Stream.concat(
            SqlFunction.ALL.stream().map(SqlFunction::name),
            Stream.of("rowmajor_kernels", "rowmajor_devices"));
    for (String name : names.toList()) {
      String help = String.join("\n", run("DESCRIBE FUNCTION EXTENDED " + name).text());
      Matcher example = Pattern.compile("> (SELECT .*);\n *(.*)").matcher(help);
      assertThat(help).contains("Usage: " + name + "(");
      assertThat(example.find()).as(help).isTrue();
      List<String> rows = run(located(example.group(1))).text();
      assertThat(rows).as(name).hasSize(1);
      if (!name.startsWith("rowmajor_")) {
        assertThat(rows).as(name).containsExactly(example.group(2));
      }
    }
  }

  @Test
  void everyErrorCodeAndEveryPageIsListed() throws IOException {
    String errors =
        Files.readString(Path.of("../docs/errors.md"))
            + Files.readString(Path.of("../docs/comprehensions.md"));
    assertThat(errors).contains(Stream.of(ErrorCode.values()).map("`%s`"::formatted).toList());
    assertThat(Files.readString(Path.of("../README.md")))
        .contains(
            pages().stream().skip(1).map(page -> "(docs/" + page.getFileName() + ")").toList());
  }
}
