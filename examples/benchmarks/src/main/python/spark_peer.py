"""SparkBenchmark's Python side: predict_batch_udf with ONNX Runtime, and pyarrow as a writer."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import pyarrow.parquet as pq
from pyspark.ml.functions import predict_batch_udf
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.types import ArrayType, FloatType, LongType, StructType


def load(model: str) -> Callable[[np.ndarray], object]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)

    def predict(x: np.ndarray) -> object:
        outputs = session.run(None, {"x": x.astype(np.float32, copy=False)})
        return outputs[0] if len(outputs) == 1 else {"y": outputs[0], "i": outputs[1]}

    return predict


class Scorer:
    def __init__(self) -> None:
        self.spark = (
            SparkSession.builder.master("local[2]")
            .config("spark.driver.memory", "3g")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.log.level", "ERROR")
            .getOrCreate()
        )
        # Each Python worker keeps one session for each function, so the functions are kept too.
        self.functions: dict[str, Callable] = {}

    def scores(self, table: str, model: str, width: str, rows: str, reader_rows: str) -> DataFrame:
        self.spark.conf.set("spark.sql.parquet.columnarReaderBatchSize", reader_rows)
        self.spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 4 * int(rows))
        floats = ArrayType(FloatType())
        ranks = "retrieval" in model
        if model not in self.functions:
            both = StructType().add("y", floats).add("i", ArrayType(LongType()))
            self.functions[model] = predict_batch_udf(
                partial(load, model),
                return_type=both if ranks else floats,
                batch_size=int(rows),
                input_tensor_shapes=[[int(width)]],
            )
        data = self.spark.read.parquet(table)
        scalars = [data[name].cast("float") for name in data.columns if name.startswith("x")]
        x = data["x"] if "x" in data.columns else functions.array(scalars)
        scored = data.select(self.functions[model](x).alias("y"))
        return scored.select("y.*") if ranks else scored


def rewrite(source: str, target: str) -> None:
    Path(target).mkdir(exist_ok=True)
    for file in Path(source).glob("*.parquet"):
        pq.write_table(pq.read_table(file).replace_schema_metadata(), Path(target, file.name))


def main() -> None:
    # Spark's JVM shares the standard output, so the answers get a copy of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    os.environ["PYSPARK_PYTHON"] = sys.executable
    for name in ("SPARK_HOME", "SPARK_CONF_DIR", "SPARK_SCALA_VERSION"):
        os.environ.pop(name, None)
    scorer = Scorer()
    for line in sys.stdin:
        action, *arguments = line.rstrip("\n").split("\t")
        if action == "rewrite":
            answer = rewrite(*arguments)
        elif action == "check":
            values = scorer.scores(*arguments).selectExpr("posexplode(y)")
            answer = values.selectExpr("avg(col * (pos + 1))").head()[0]
        else:
            answer = scorer.scores(*arguments).write.format("noop").mode("append").save()
        print(answer, file=answers)


if __name__ == "__main__":
    main()
