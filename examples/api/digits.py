"""Counts the digits that a model gets right, from PySpark. It takes the sample's directory."""

import sys

from pyspark.sql import SparkSession
from pyspark.sql.functions import call_function, col, lit

spark = SparkSession.builder.getOrCreate()
logits = call_function("predict", lit(f"{sys.argv[1]}/model.onnx"), col("pixels"))
images = spark.read.parquet(f"{sys.argv[1]}/digits.parquet")
print(images.where(call_function("argmax", logits) == col("label")).count(), "digits are right")
