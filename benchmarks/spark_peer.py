"""Spark MLlib's trees, in local mode on loopback. Needs the `spark` extra and Java."""

import os

import numpy as np
import pandas as pd
from pyspark.ml.classification import DecisionTreeClassifier, RandomForestClassifier
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import SparkSession
from pyspark.sql.functions import col


def session(cores=1):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    options = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    options |= {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    options |= {"spark.driver.memory": "4g"}
    spark = SparkSession.builder.master(f"local[{cores}]").config(map=options).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def load(spark, matrix, label, sizes):
    """Cached rows whose every column is marked as categorical."""
    names = [f"x{place}" for place in range(matrix.shape[1])]
    table = pd.DataFrame(matrix.astype(float), columns=names).assign(label=label.astype(float))
    marked = [
        col(name).alias(
            name, metadata={"ml_attr": {"type": "nominal", "num_vals": max(int(size), 2)}}
        )
        for name, size in zip([*names, "label"], [*sizes, 2], strict=True)
    ]
    rows = spark.createDataFrame(table).coalesce(1).select(marked)
    rows = VectorAssembler(inputCols=names, outputCol="features").transform(rows)
    rows = rows.select("features", "label").cache()
    rows.count()
    return rows


def fit(learner, training):
    options = {"maxDepth": 30, "impurity": "gini", "maxBins": 64}
    if learner == "DT":
        return DecisionTreeClassifier(**options).fit(training)
    forest = RandomForestClassifier(numTrees=10, featureSubsetStrategy="sqrt", **options)
    return forest.fit(training)


def shares(model, validation):
    """Each row's share of class 1."""
    return np.array(
        [row[0][1] for row in model.transform(validation).select("probability").collect()]
    )


def fit_and_predict(learner, training, validation):
    return shares(fit(learner, training), validation) > 0.5


def first_fold(spark, prepared, encoding):
    """The first unsampled fold of a dataset, loaded: its training rows and its validation rows."""
    part, coded = prepared.part(0), prepared.codes(0, 0, 0).coded
    matrix, held_out = coded.matrix(encoding), next(iter(prepared.folds)).fold_of == 0
    sizes = coded.sizes if encoding == "integer" else [2] * matrix.shape[1]
    sides = (side & part.usable(encoding) for side in (~held_out, held_out))
    return [load(spark, matrix[rows], part.label[rows], sizes) for rows in sides]
