"""The C++ interface, as `tallynet_bench` times it.

It is built into build/native, unless the environment variable TALLYNET_BENCH names one.
"""

import os
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

from harness import Baseline, Settings, Size, report

ROOT = Path(__file__).resolve().parents[2]


@cache
def _executable() -> str:
    if given := os.environ.get("TALLYNET_BENCH"):
        return given
    folder = ROOT / "build/native"
    print(f"building tallynet_bench in {folder}", flush=True)
    # CMake, Ninja and Eigen may all be packages of this Python, whether or not it is activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    environment = {"CMAKE_GENERATOR": "Ninja", **os.environ, "PATH": path}
    call = partial(subprocess.run, check=True, env=environment, stdout=sys.stderr)
    python = f"-DPython_EXECUTABLE={sys.executable}"
    call(["cmake", "-S", ROOT, "-B", folder, python, "--no-warn-unused-cli"])
    call(["cmake", "--build", folder, "--target", "tallynet_bench", "-j", str(os.cpu_count())])
    return str(folder / "tallynet_bench")


def run(settings: Settings) -> None:
    options = ["--scale", settings.scale, "--seed", settings.seed, "--only", settings.only]
    words = [_executable(), "--tabs", *map(str, options)]
    printed = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
    for line in printed.splitlines():
        if "\t" not in line:  # The tables of stages and kernels.
            print(line)
            continue
        what, seconds, baseline, its_seconds, amount, unit = line.split("\t")
        beside = Baseline(baseline, float(its_seconds))
        report(f"C++ {what}", float(seconds), beside, Size(int(amount), unit))
