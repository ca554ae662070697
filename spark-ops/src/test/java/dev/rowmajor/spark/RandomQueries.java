package dev.rowmajor.spark;

import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes random queries whose rows are fully determined. Every relation in them has the columns id,
 * k (a small key), x (two values), r (one value or two) and s (a number), any of which may be null.
 * A call on r is always guarded. All values are small whole numbers, so results are exact.
 */
final class RandomQueries {
  static final String TABLE =
      """
      SELECT id, nullif(id % 7, 6) AS k,
        IF(id % 11 = 3, NULL, array(float(id % 5 - 2), float(id % 3))) AS x,
        CASE WHEN id % 4 = 0 THEN array(1F) WHEN id % 13 > 0 THEN array(float(id % 6), -1F) END AS r,
        float(nullif(id % 9, 8) - 4) AS s
      FROM range(0, 40, 1, 2)""";

  private static final Pattern SYMBOL = Pattern.compile("<(\\w+)>");

  private final Random random;

  RandomQueries(long seed) {
    random = new Random(seed);
    // The first draws from neighbouring seeds are alike.
    random.setSeed(random.nextLong());
  }

  String query() {
    String rows = relation(1 + random.nextInt(4));
    String sql =
        pick(
                3,
                "SELECT * FROM @",
                "SELECT <number> AS a, <vector> AS b FROM @",
                "SELECT id, <call>[1] AS a FROM @ WHERE <test>",
                "SELECT count(*), sum(<number>) FROM @",
                "SELECT k, sum(<number>), max(<call>) FILTER (WHERE <test>) FROM @ GROUP BY ROLLUP(k)",
                "SELECT *, <number> AS n FROM @ ORDER BY n, id, k, x, r, s")
            .replace("@", rows);
    return withDense(sql);
  }

  /** Spells out each {@code mix(e)}, a dense layer that keeps values small. */
  private static String withDense(String sql) {
    int start = sql.lastIndexOf("mix(");
    if (start < 0) {
      return sql;
    }
    int end = start + "mix(".length();
    for (int open = 1; open > 0; end++) {
      open += sql.charAt(end) == '(' ? 1 : sql.charAt(end) == ')' ? -1 : 0;
    }
    return withDense(
        sql.substring(0, start)
            + "dense"
            + sql.substring(start + "mix".length(), end - 1)
            + ", array(array(1, 1), array(1, -1)), array(1, 0))"
            + sql.substring(end));
  }

  private String relation(int depth) {
    if (depth == 0) {
      return "t";
    }
    String sql =
        pick(
            3,
            "SELECT id, k, <vector> AS x, r, <number> AS s FROM @",
            "SELECT id, k, x, r, <number> AS s FROM @ WHERE <test>",
            "SELECT * FROM @ WHERE <test>",
            "SELECT id, k, r AS x, x AS r, s FROM @ WHERE size(r) = 2",
            "SELECT /*+ <shuffle> */ * FROM @",
            "SELECT * FROM @ UNION ALL SELECT * FROM #",
            """
            SELECT k AS id, k, max(x) AS x, max(r) AS r, s
            FROM (SELECT k, <vector> AS x, r, s FROM @) GROUP BY k, x, s""",
            "SELECT * FROM @ ORDER BY <number> DESC, id, k, x, r, s LIMIT 17",
            "SELECT * FROM @ SORT BY <number>",
            """
            SELECT min(id) AS id, k, <function>(max(x)) AS x, min(r) AS r,
              float(sum(<number>) + max(<ragged>[0]) FILTER (WHERE size(r) = 2)) AS s
            FROM @ GROUP BY k""",
            """
            SELECT count(DISTINCT <number>) AS id, bigint(<call>[0]) AS k, max(<vector>) AS x,
              max(r) AS r, float(count(DISTINCT s)) AS s FROM @ GROUP BY 2""",
            """
            SELECT id, k, x, r, float(sum(<number>) OVER (PARTITION BY k ORDER BY <number>)) AS s
            FROM @""",
            "SELECT id, k, x, r, v AS s FROM @ LATERAL VIEW <outer> explode(<vector>) AS v",
            """
            SELECT <hint> a.id, b.k, <side>.x, <side>.r, <side>.s
            FROM @ a <join> JOIN # b ON <condition>""",
            """
            SELECT <hint> b.id, a.k, <function>(<side>.x) AS x, <side>.r, <joined> AS s
            FROM @ a <join> JOIN # b ON <condition>""",
            "SELECT <hint> a.* FROM @ a LEFT <existence> JOIN # b ON <condition>",
            "SELECT * FROM @ WHERE <number> IN (SELECT <number> FROM #)");
    return "(%s)"
        .formatted(
            sql.replace("#", relation(random.nextInt(Math.min(depth, 2))))
                .replace("@", relation(depth - 1)));
  }

  /** At a depth of 0, a symbol that can contain itself takes a form that does not. */
  private String expand(String symbol, int depth) {
    return switch (symbol) {
      case "function" -> pick(depth, "relu", "mix", "mix");
      case "call" -> pick(depth, "<function>(x)", "mix(x)", "<function>(<vector>)");
      case "ragged" -> pick(depth, "mix(r)", "mix(r)", "relu(mix(r))");
      case "vector" ->
          depth <= 0
              ? "x"
              : pick(
                  depth,
                  "x",
                  "<call>",
                  "<call>",
                  "IF(size(r) = 2, <ragged>, <vector>)",
                  "CASE WHEN <test> THEN <call> WHEN size(r) = 2 THEN <ragged> END",
                  "coalesce(<vector>, <call>)");
      case "number" ->
          depth <= 0
              ? pick(depth, "s", "mix(x)[0]")
              : pick(
                  depth,
                  "<call>[0]",
                  "<call>[1]",
                  "(<number> + <number>)",
                  "IF(<test>, <number>, <number>)",
                  "IF(k = 0, s, relu(float(60 DIV k)))",
                  "coalesce(IF(size(r) = 2, NULL, 1F), <ragged>[1])",
                  "transform(array(x), v -> mix(v))[0][1]");
      case "test" ->
          depth <= 0
              ? pick(depth, "k < 4", "s > -2", "mix(x)[0] > 0")
              : pick(
                  depth,
                  "<number> >= 0",
                  "<call> IS NOT NULL",
                  "(<test> AND <test>)",
                  "(<test> OR <test>)",
                  "(size(r) = 2 AND <ragged>[0] < 4)",
                  "(size(r) = 1 OR <ragged>[1] > 1)");
      case "joined" ->
          pick(
              depth, "mix(<side>.x)[0]", "relu(a.s + b.s)", "mix(coalesce(b.x, array(1F, 2F)))[1]");
      case "condition" ->
          pick(
              depth,
              "a.id = b.id",
              "a.id = b.id AND <joined> > 0",
              "a.k = b.k AND mix(a.x)[0] = mix(b.x)[1]",
              "a.id = b.id AND mix(a.x)[1] >= relu(b.s)",
              "a.id = b.id AND size(a.r) = 2 AND mix(a.r)[0] > b.s",
              "a.id = b.id AND (size(b.r) = 1 OR mix(b.r)[0] > a.s)",
              "a.id = b.id AND IF(size(a.r) = 2 AND b.k > 1, mix(a.r)[0], 0) > 0",
              "a.id < 3 AND mix(a.x)[0] > mix(b.x)[0]");
      case "side" -> pick(depth, "a", "b");
      case "join" -> pick(depth, "INNER", "LEFT", "RIGHT", "FULL");
      case "existence" -> pick(depth, "SEMI", "ANTI");
      case "outer" -> pick(depth, "", "OUTER");
      case "hint" -> pick(depth, "", "/*+ MERGE(b) */", "/*+ SHUFFLE_HASH(b) */");
      case "shuffle" -> pick(depth, "REPARTITION(3)", "REPARTITION(2, k)", "COALESCE(1)");
      default -> throw new IllegalArgumentException(symbol);
    };
  }

  private String pick(int depth, String... forms) {
    return SYMBOL
        .matcher(forms[random.nextInt(forms.length)])
        .replaceAll(symbol -> Matcher.quoteReplacement(expand(symbol.group(1), depth - 1)));
  }
}
