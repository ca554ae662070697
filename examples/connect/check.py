"""Checks Rowmajor's functions through a Spark Connect client. scripts/connect-check runs it."""

import contextlib
import io
import logging
import sys

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import call_function, col, lit

DENSE = "dense(x, array(array(1, 2), array(3, 4)), array(10, 20))"


def check(query: DataFrame, expected: list[object]) -> None:
    """Checks the query's only column, and that its call is batched."""
    values = [row[0] for row in query.collect()]
    if values != expected:
        sys.exit(f"Expected {expected}, but got {values}")
    with contextlib.redirect_stdout(io.StringIO()) as plan:
        query.explain()
    if "TensorBatch" not in plan.getvalue():
        sys.exit(f"The call is not batched:\n{plan.getvalue()}")


def check_refused(query: DataFrame, function: str) -> None:
    logging.disable(logging.ERROR)  # The client would log the expected error at length.
    try:
        query.collect()
    except AnalysisException as error:
        if function not in str(error):
            sys.exit(f"The error does not name {function}: {error}")
    else:
        sys.exit(f"A wrong call of {function} was accepted")


def main(address: str) -> None:
    spark = SparkSession.builder.remote(address).getOrCreate()
    rows = spark.range(2).selectExpr("array(1 - id, 1) AS x")
    check(rows.selectExpr(DENSE), [[13, 27], [12, 24]])

    call = call_function("dense", col("x"), lit([[1, 2], [3, 4]]), lit([10, 20]))
    check(rows.select(call.alias("s")).where(col("s")[0] > 12), [[13, 27]])

    spark.range(2).selectExpr("array_repeat(1, int(2 - id)) AS x").createTempView("ragged")
    check(spark.sql(f"SELECT CASE WHEN size(x) = 2 THEN {DENSE} END FROM ragged"), [[13, 27], None])

    check_refused(rows.selectExpr("relu(string(x))"), "relu")
    print(f"Spark Connect {spark.version}: rows, plans and errors are right.")
    spark.stop()


if __name__ == "__main__":
    main(sys.argv[1])
