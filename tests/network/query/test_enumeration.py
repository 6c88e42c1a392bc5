import os
import subprocess
import sys
from pathlib import Path

import pytest

from network.query.checks import CHECKS, repeats_of_every_query, run
from network.query.generator import FAMILIES

SEEDS = {
    "mixed": 30,
    "wide": 10,
    "long_sums": 6,
    "markov": 12,
    "unnormalised": 8,
    "underflowing": 15,
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_query_matches_enumeration(check, family):
    first = 1000 * CHECKS.index(check)
    count = SEEDS[family] // (3 if check is repeats_of_every_query else 1)
    run(check, family, range(first, first + count))


@pytest.mark.parametrize("instruction_set", ["baseline", "avx2", "avx512"])
def test_every_instruction_set_and_thread_count(instruction_set):
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    settings = {"TALLYNET_ISA": instruction_set, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
    done = subprocess.run(
        [sys.executable, "-m", "network.query.kernel_sweep"],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    if done.stdout.strip() != instruction_set:
        pytest.skip(f"this processor or build has no {instruction_set}")
