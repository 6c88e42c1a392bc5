"""Checks every query with the kernels that TALLYNET_ISA picks, and prints their name."""

import tallynet as tn
from network.query.checks import CHECKS, run
from network.query.grids import Grid
from network.query.large_steps import check_gates, check_potentials

if __name__ == "__main__":
    for threads in (1, 2, 6):
        for check in CHECKS:
            run(check, "mixed", range(3 * threads, 3 * threads + 3), threads=threads)
        for check in CHECKS[threads % 3 :: 3]:
            run(check, "wide", [threads], threads=threads)
        Grid(9, 8, 4).check(threads=threads)
        Grid(4, 4, 19).check(threads=threads)
        for seed in range(4 * threads, 4 * threads + 4):
            check_potentials(seed, threads)
        check_gates(threads, threads)
    print(tn.instruction_set())
