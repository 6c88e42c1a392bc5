import pytest

import tallynet as tn


@pytest.fixture
def plant():
    """A small network whose state names are of every awkward kind."""
    net = tn.Network()
    net.add("storm", tn.Bernoulli(0.2), states=["TRUE", "FALSE"])
    net.add(
        "damage", tn.Table([[0.2, 0.3, 0.5], [0.9, 0.1, 0]], ["storm"]), ["None", "NA", "Heavy"]
    )
    net.add("level", tn.Table([[0.1, 0.2, 0.7], [0.5, 0.3, 0.2]], ["storm"]), states=[2, 1, 0])
    net.add("siren", tn.NoisyOr({"storm": 0.9, ("damage", "Heavy"): 0.5}, leak=0.01))
    return net
