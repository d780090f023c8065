import numpy as np
import pytest

pytestmark = pytest.mark.spark


@pytest.mark.parametrize("encoding", ["integer", "one-hot"])
@pytest.mark.parametrize("dataset", ["adult", "german", "compas"])
def test_tree_predicts_as_spark_does(real, dataset, encoding):
    import spark_peer

    run = real[dataset]
    ours = next(it for it in run.scores("DT") if it.encoding == encoding).favourable
    loaded = spark_peer.first_fold(spark_peer.session(), run.prepared, encoding)
    agreement = np.mean(ours == spark_peer.fit_and_predict("DT", *loaded))
    print(f"{dataset}, {encoding}: {agreement:.2%} of {len(ours)}")
    assert agreement >= 0.995
