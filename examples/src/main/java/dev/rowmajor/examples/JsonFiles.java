package dev.rowmajor.examples;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Refuses the JSON of which Spark's reader would drop a part in silence. */
final class JsonFiles {
  /** It takes all that Spark can be told to. */
  private static final JsonFactory JSON = lenient();

  private JsonFiles() {}

  static Dataset<Row> read(FileInput input) {
    Dataset<Row> rows = input.load();
    List<String> names =
        input.schema().map(schema -> List.of(schema.fieldNames())).orElse(List.of());
    String encoding = input.encoding();
    boolean whole = input.isMultiLine();
    FlatMapFunction<byte[], String> check =
        bytes -> problem(new String(bytes, encoding), names, whole).stream().iterator();
    List<String> problems =
        input
            .text(whole)
            .select(functions.col(FileInput.TEXT).cast("binary"))
            .as(Encoders.BINARY())
            .flatMap(check, Encoders.STRING())
            .takeAsList(1);
    if (!problems.isEmpty()) {
      throw new Mistake(problems.get(0));
    }
    return rows;
  }

  /** Spark stops after the first value of a line or whole file, and matches names exactly. */
  private static Optional<String> problem(String text, List<String> names, boolean whole)
      throws IOException {
    try (JsonParser parser = JSON.createParser(text.replace('\uFEFF', ' '))) {
      JsonToken token = parser.nextToken();
      while (token != null && !parser.getParsingContext().inRoot()) {
        if (token == JsonToken.FIELD_NAME) {
          String name = parser.currentName();
          if (!names.contains(name) && names.stream().anyMatch(name::equalsIgnoreCase)) {
            return Optional.of(
                "an object has '%s', which --schema has in another letter case".formatted(name));
          }
          parser.nextToken();
          parser.skipChildren();
        }
        token = parser.nextToken();
      }
      if (!StringUtils.containsAny(
          text.substring((int) parser.currentLocation().getCharOffset()), '{', ':')) {
        return Optional.empty();
      }
    } catch (JsonProcessingException malformed) {
      // Spark deals with that as its mode says.
      return Optional.empty();
    }
    return Optional.of(
        whole
            ? "under multiLine a file must be one JSON array or object, and one has several; put each object on a line of its own, and leave that option out"
            : "a line has several JSON values, and each needs its own: "
                + StringUtils.abbreviate(text, 200));
  }

  private static JsonFactory lenient() {
    JsonFactoryBuilder builder = new JsonFactoryBuilder();
    Stream.of(JsonReadFeature.values()).forEach(builder::enable);
    return builder.build();
  }
}
