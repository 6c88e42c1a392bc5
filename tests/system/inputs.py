"""Seeded inputs of any size, and a way to run a script in a process of its own."""

import math
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import tallynet as tn

on_unix = pytest.mark.skipif(os.name != "posix", reason="needs the signals or files of Unix")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs the fork or limits of Linux")


def noisy_counts(causes, counts, parents):
    """(network, evidence): observed noisy counts, each of a few random causes."""
    rng = np.random.default_rng(0)
    net = tn.Network()
    names = [net.add(f"c{i}", tn.Bernoulli(rng.uniform(0.1, 0.5))) for i in range(causes)]
    evidence = {}
    for i in range(counts):
        chosen = [names[j] for j in rng.choice(causes, parents, replace=False)]
        node = net.add(f"n{i}", tn.Count(chosen, sensitivity=0.9, specificity=0.9))
        evidence[node] = int(rng.integers(1, parents))
    return net, evidence


def scattered(side, cells):
    indices = np.random.default_rng(0).integers(side, size=(cells, 3))
    return tn.SparseTensor(indices, np.ones(cells))


def share_of_free_memory(_):
    """A task. It is here because a spawned process cannot import a test's own module."""
    ours = tn._core.free_memory()
    share = tn._core.share_memory(1, math.inf)
    whole = tn._core.free_memory()
    tn._core.share_memory(*share)
    return round(whole / ours)


def run_python(script, *arguments, **options):
    """What the script prints. It may import the tests' helpers."""
    path = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=240,
        **options,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
