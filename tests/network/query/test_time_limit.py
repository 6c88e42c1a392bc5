"""No query runs for long without a word."""

import warnings

import pytest

import tallynet as tn
from system.inputs import noisy_counts

QUERIES = {
    "infer": lambda net, evidence, **limit: net.infer(evidence, **limit),
    "batch": lambda net, evidence, **limit: net.infer_batch([evidence], **limit),
    "joint": lambda net, evidence, **limit: net.joint(["c0", "c1"], evidence, **limit),
    "mpe": lambda net, evidence, **limit: net.mpe(evidence, **limit),
    "sample": lambda net, evidence, **limit: net.sample(1, evidence, **limit),
    "gradient": lambda net, evidence, **limit: net.gradient(evidence, **limit),
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_query_that_cannot_meet_its_limit_is_refused(query):
    with pytest.raises(tn.TooLarge, match=r"time limit of 0\.01.*anytime"):
        query(*noisy_counts(60, 50, 5), time_limit=0.01, threads=1)
    assert query(*noisy_counts(8, 4, 3), time_limit=60) is not None
    for limit in (0, -1, "soon", float("nan")):
        with pytest.raises(tn.ModelError, match="time_limit must be a positive number"):
            query(*noisy_counts(8, 4, 3), time_limit=limit)


def test_a_long_query_warns_before_it_starts():
    net, evidence = noisy_counts(50, 40, 5)
    seconds = net.plan(evidence, "c0").stats.seconds
    assert 0.01 < seconds < 60
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rows = {name: [state] * 100_000 for name, state in evidence.items()}
        with pytest.raises(RuntimeWarning, match=r"will take about \d+ minutes"):
            net.infer_batch(rows, "c0")
