"""A real Dask cluster of worker processes on loopback gives the answers of a local run."""

import os
import signal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from suites._events import planted
from system.inputs import noisy_counts, scattered
from tallynet._support.executors import map_tasks
from tallynet.cli import main

distributed = pytest.importorskip("distributed")

# On Windows, which has no SIGKILL, SIGTERM ends a process as abruptly.
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": 0}
    with (
        distributed.LocalCluster(host="127.0.0.1", dashboard_address=None, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def cluster(client):
    """The client, for a test that fails unless the workers did some of its work."""

    def tasks_done():
        return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    client.wait_for_workers(2, timeout=120)
    before = tasks_done()
    yield client
    assert tasks_done() > before


def assert_same(spread, local):
    assert_allclose(spread.probabilities, local.probabilities, atol=1e-11)
    assert_allclose(spread.log_evidence, local.log_evidence, rtol=1e-11)


def cases_for(evidence, rows):
    states = np.random.default_rng(0).choice(["0", "1", "2", ""], (rows, len(evidence)))
    return pd.DataFrame(states, columns=list(evidence))


def test_the_slices_of_one_query(cluster):
    net, evidence = noisy_counts(30, 20, 6)
    spread, local = net.infer(evidence, executor=cluster), net.infer(evidence)
    assert_same(spread, local)
    assert spread.stats.slices > 1


def test_the_chunks_of_a_batch(cluster):
    net, evidence = noisy_counts(12, 6, 4)
    cases = cases_for(evidence, 500)
    spread, local = net.infer_batch(cases, executor=cluster), net.infer_batch(cases)
    pd.testing.assert_frame_equal(spread.to_frame(), local.to_frame(), atol=1e-11, rtol=0)


def test_a_workers_error_arrives_whole(cluster):
    net, evidence = noisy_counts(300, 300, 8)
    with pytest.raises(tn.TooLarge) as refusal:
        net.infer_batch([evidence], memory=1e6, executor=cluster)
    assert refusal.value.need > refusal.value.budget > 0


def test_the_games_of_an_experiment(cluster, tmp_path):
    words = ["experiment", "--size", "6", "--mines", "5", "--games", "2", "--out"]
    assert main([*words, str(tmp_path / "a"), "--scheduler", cluster.scheduler.address]) == 0
    assert main([*words, str(tmp_path / "b")]) == 0
    steps = (pd.read_csv(tmp_path / name / "steps.csv").drop(columns="seconds") for name in "ab")
    pd.testing.assert_frame_equal(*steps)


def test_restarts(cluster):
    tensor = scattered(10, 300)
    spread, local = (tn.cp_apr(tensor, 3, starts=4, executor=each) for each in (cluster, None))
    assert_allclose(spread.start_objectives, local.start_objectives, rtol=1e-11)
    assert_allclose(spread.weights, local.weights, rtol=1e-6)
    spread, local = (tn.boolean_cp(tensor, 3, starts=4, executor=each) for each in (cluster, None))
    assert spread.components() == local.components()


@pytest.mark.parametrize(
    "command",
    [
        "infer net.tnet -e n0=2 -e n1=1 -e n2=3 -t c0 -t c1",
        "minesweeper play --level beginner --games 12",
        "factorize events.csv --rank 2 --starts 3",
        "factorize events.csv --model boolean-tucker --rank 2 --starts 3",
        "facts events.csv --starts 2",
    ],
)
def test_the_scheduler_option(cluster, command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    noisy_counts(12, 6, 4)[0].write("net.tnet")
    events = pd.DataFrame(scattered(6, 80).indices, columns=["subject", "relation", "object"])
    events.map("word{}".format).to_csv("events.csv", index=False)
    assert main(command.split()) == 0
    local = capsys.readouterr().out
    assert main([*command.split(), "--scheduler", cluster.scheduler.address]) == 0
    assert capsys.readouterr().out == local


def test_a_table_of_cases_through_the_scheduler_option(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    net, evidence = noisy_counts(12, 6, 4)
    net.write("net.tnet")
    cases = cases_for(evidence, 500)
    cases.to_csv("cases.csv", index=False)
    command = "infer net.tnet --cases cases.csv --out out.csv --scheduler"
    assert main([*command.split(), cluster.scheduler.address]) == 0
    assert_allclose(pd.read_csv("out.csv")["c0=1"], net.infer_batch(cases)["c0"][:, 1], atol=1e-9)


@pytest.fixture(scope="module")
def log():
    """(events, a model to start from). Sorted by user, so that its parts differ in their labels."""
    events = pd.DataFrame(planted((40, 30, 12), 4000, rank=3).columns()).sort_values("user")
    return events, tn.cp_apr(events, 3, max_iterations=1)


def write_parts(events, folder):
    paths = [folder / f"part{number}.csv" for number in range(4)]
    for number, path in enumerate(paths):
        part = events[1000 * number : 1000 * (number + 1)]
        part.iloc[:, :: 1 if number < 3 else -1].to_csv(path, index=False)
    return paths


@pytest.fixture
def sharded(monkeypatch):
    """Makes a small tensor count as too large for one worker."""
    monkeypatch.setattr("tallynet.poisson._fit._MOST_ON_ONE_WORKER", 0)


def test_a_small_tensor_in_files_is_fitted_on_one_worker(cluster, log, tmp_path, monkeypatch):
    paths = write_parts(log[0], tmp_path)
    local = tn.cp_apr(paths, 3)
    monkeypatch.delattr(tn.SparseTensor, "values")  # This process cannot look at any nonzero.
    spread = tn.cp_apr(paths, 3, executor=cluster)
    assert (spread.labels, spread.objective) == (local.labels, local.objective)


@pytest.mark.usefixtures("sharded")
def test_a_tensor_in_files_stays_on_the_workers_while_one_dies(cluster, log, tmp_path, monkeypatch):
    events, start = log
    options = {"init": start, "regroupings": 0, "max_iterations": 15, "tolerance": 0}
    options["missing"] = {"day": "day 3", "item": ["item 1", "item 2"]}
    local, paths = tn.cp_apr(events, 3, **options), write_parts(events, tmp_path)
    assert tn.cp_apr(paths, 3, **options).objective == local.objective
    killed = []

    def kill_a_holder(stage, done, total):
        if done > 0 and not killed:
            holders = (who for key, who in cluster.who_has().items() if "shard" in str(key))
            killed.append(next(holders)[0])
            os.kill(cluster.run(os.getpid)[killed[0]], KILL)

    monkeypatch.delattr(tn.SparseTensor, "values")  # This process cannot look at any nonzero.
    spread = tn.cp_apr(paths, 3, executor=cluster, progress=kill_a_holder, **options)
    assert killed[0] not in cluster.nthreads()
    assert spread.labels == local.labels
    assert_allclose(spread.history, local.history, rtol=1e-9)
    assert_allclose(spread.factors[0], local.factors[0], atol=1e-9)


@pytest.mark.usefixtures("sharded")
def test_a_dask_frame_is_regrouped_on_the_workers(cluster, log):
    frame = pytest.importorskip("dask.dataframe").from_pandas(log[0], npartitions=5)
    best = tn.cp_apr(log[0], 3)
    doubled = [factor[:, [0, 0, 1]] for factor in best.factors]
    spread = tn.cp_apr(frame, 3, init=doubled, regroupings=2, tolerance=0.1, executor=cluster)
    assert spread.objective < best.objective + 5


def test_a_worker_that_cannot_read_its_part_names_it(cluster, log, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        tn.cp_apr([*write_parts(log[0], tmp_path), tmp_path / "absent.csv"], 2, executor=cluster)


def test_workers_on_one_machine_divide_its_free_memory(cluster):
    def share(_):
        return tn._core.share_memory(1, 0)[0]

    assert list(map_tasks(cluster, share, range(4))) == [2] * 4


def test_a_worker_dies_mid_run(cluster):
    net, evidence = noisy_counts(36, 24, 6)
    workers = cluster.run(os.getpid)
    killed = []

    def kill_the_busiest_worker(stage, done, total):
        if stage == "parts" and not killed:
            assert done < total
            tasks = cluster.processing()
            killed.append(max(workers, key=lambda worker: len(tasks[worker])))
            os.kill(workers[killed[0]], KILL)

    spread = net.infer(evidence, executor=cluster, parts=64, progress=kill_the_busiest_worker)
    assert_same(spread, net.infer(evidence))
    assert killed[0] not in cluster.nthreads()


def test_an_address_is_no_executor():
    net, evidence = noisy_counts(12, 6, 4)
    with pytest.raises(tn.ModelError, match="Dask client"):
        net.infer(evidence, executor="tcp://127.0.0.1:8786")
