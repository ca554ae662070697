package dev.rowmajor.examples;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Refuses the JSON of which Spark's reader would drop a part in silence. */
final class JsonFiles {
  /** As lenient as Spark is by default. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .build();

  private JsonFiles() {}

  static Dataset<Row> read(FileInput input) {
    Dataset<Row> found = input.withSchema(Optional.empty()).load();
    requireOneValueEach(input);
    input.schema().ifPresent(schema -> requireNames(schema, List.of(found.columns())));
    return input.schema().isPresent() ? input.load() : found;
  }

  private static void requireNames(StructType schema, List<String> present) {
    for (String name : schema.fieldNames()) {
      if (!present.contains(name)) {
        throw new Mistake(
            "--schema names '%s', which no object has in that letter case. Their names are %s."
                .formatted(name, ColumnNames.listed(present)));
      }
    }
  }

  /** Spark stops after the first value of a line, or under multiLine of a file. */
  private static void requireOneValueEach(FileInput input) {
    List<String> crowded =
        input
            .text(input.isMultiLine())
            .select(FileInput.TEXT)
            .where(functions.col(FileInput.TEXT).rlike("[}\\]][\\s,]*[{\\[]"))
            .as(Encoders.STRING())
            .filter((FilterFunction<String>) JsonFiles::hasSecondValue)
            .takeAsList(1);
    if (!crowded.isEmpty()) {
      throw new Mistake(
          input.isMultiLine()
              ? "under multiLine a file must be one JSON array or object, and one has several; put each object on a line of its own, and leave that option out"
              : "a line has several JSON values, and each needs its own: "
                  + StringUtils.abbreviate(crowded.get(0), 200));
    }
  }

  private static boolean hasSecondValue(String text) throws IOException {
    String body = text.replace('\uFEFF', ' ');
    try (JsonParser parser = JSON.createParser(body)) {
      parser.nextToken();
      parser.skipChildren();
      return body.indexOf('{', (int) parser.currentLocation().getCharOffset()) >= 0;
    } catch (JsonProcessingException malformed) {
      // Spark has read it, so the user's options allow this.
      return false;
    }
  }
}
