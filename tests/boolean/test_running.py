"""Threads, executors, progress and stopping."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import tallynet as tn
from suites._planted import skewed, synonyms


@pytest.fixture(scope="module")
def tensor():
    return skewed(0, 8000, (300, 60, 200))


@pytest.mark.parametrize("fit", [tn.boolean_cp, tn.boolean_tucker])
@pytest.mark.parametrize("rank", [None, 6])
def test_the_seed_alone_fixes_the_result(tensor, fit, rank):
    options = {"starts": 3, "effort": 0.05, "seed": 7}
    alone = fit(tensor, rank, threads=1, **options).components()
    assert fit(tensor, rank, threads=3, **options).components() == alone
    with ThreadPoolExecutor(2) as pool:
        assert fit(tensor, rank, executor=pool, **options).components() == alone


def test_threads_do_not_change_the_blocks():
    large = skewed(0, 50_000, (3000, 300, 1000))
    one, three = ([b.labels for b in tn.walk_and_merge(large, threads=n)] for n in (1, 3))
    assert one == three


def test_starts_run_in_other_processes(tensor):
    triples = synonyms(0, facts=60)[0]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        spread = tn.boolean_cp(tensor, 4, effort=0.05, executor=pool)
        facts = tn.discover_facts(triples, executor=pool)
    assert spread.components() == tn.boolean_cp(tensor, 4, effort=0.05).components()
    assert facts.entities == tn.discover_facts(triples).entities


def test_starts_run_on_a_dask_cluster(tensor):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        spread = tn.boolean_tucker(tensor, 4, effort=0.05, starts=3, executor=client)
    assert spread.components() == tn.boolean_tucker(tensor, 4, effort=0.05, starts=3).components()


@pytest.mark.parametrize("fit", [tn.boolean_cp, tn.boolean_tucker])
def test_an_endless_search_reports_and_can_be_stopped(tensor, fit):
    def interrupt(stage, done, total):
        if stage == "searching":
            assert 0 <= done <= total
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(tensor, 5, effort=1e6, threads=2, progress=interrupt)
