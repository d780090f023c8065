import numpy as np
import pytest

from fairstudy.config.trees import Settings
from fairstudy.trees.design import Design
from fairstudy.trees.ensemble import Ensemble

pytestmark = pytest.mark.spark


@pytest.mark.parametrize("encoding", ["integer", "one-hot"])
@pytest.mark.parametrize("dataset", ["adult", "german", "compas"])
def test_tree_is_grown_and_merged_as_spark_does(real, dataset, encoding):
    """A forest's draws cannot be shared with Spark, so its merging is compared on one tree."""
    import spark_peer

    run = real[dataset]
    training, validation = spark_peer.first_fold(spark_peer.session(), run.prepared, encoding)
    spark = spark_peer.fit("DT", training)
    theirs = spark_peer.shares(spark, validation)

    plain = next(it for it in run.scores("DT") if it.encoding == encoding)
    coded = run.encoded[0].coded
    design = Design.of(coded.codes, coded.sizes, run.part.label)
    merging = Ensemble(design, design.columns(coded, encoding), Settings(merge_leaves=True))
    weights = (run.folds[0].fold_of != 0) & run.part.usable(encoding)
    (tree,) = merging.trees(weights, seed=0)
    merged = merging.score(weights, plain.rows, seed=0)[:, 0]

    decisions = np.mean(plain.favourable == (theirs > 0.5))
    shares, unmerged = (np.isclose(it, theirs).mean() for it in (merged, plain.scores))
    print(
        f"{dataset}, {encoding}, {len(theirs)} rows: decisions {decisions:.2%}, shares "
        f"{shares:.2%} ({unmerged:.2%} unmerged), nodes {len(tree.nodes)} and {spark.numNodes}"
    )
    assert decisions >= 0.995
    assert shares >= 0.995
    assert len(tree.nodes) == pytest.approx(spark.numNodes, rel=0.005)
