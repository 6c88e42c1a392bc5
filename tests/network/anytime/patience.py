"""Checks whose outcome depends on how far a run gets in its time."""

import contextlib

import tallynet as tn


def patiently(seconds):
    """Runs the decorated check with `method="anytime"` options, and with more time if it fails.

    So a slow machine only takes longer. What must hold at any speed should call `pytest.fail`,
    which is not tried again.
    """

    def run(check):
        def with_time(factor):
            check({"method": "anytime", "time_limit": factor * seconds, "threads": 1})

        for factor in (1, 4, 16):
            with contextlib.suppress(AssertionError, tn.TooLarge):
                return with_time(factor)
        return with_time(64)

    return run
