"""Influence diagrams, for tallynet and for pyAgrum."""

import numpy as np

import tallynet as tn


def random_diagram(seed, stages=3):
    """A hidden state that each decision changes, seen through a noisy sign."""
    rng, net = np.random.default_rng(seed), tn.Network()
    net.add("s0", tn.Table(rng.dirichlet(np.ones(3))))
    for t in range(stages):
        net.add(f"o{t}", tn.Table(rng.dirichlet(np.ones(2), 3), [f"s{t}"]))
        net.add(f"d{t}", tn.Decision([f"o{t}"]), ["a", "b"])
        net.add(f"s{t + 1}", tn.Table(rng.dirichlet(np.ones(3), (3, 2)), [f"s{t}", f"d{t}"]))
        net.add(f"u{t}", tn.Utility(rng.normal(0, 50, (3, 2)), [f"s{t + 1}", f"d{t}"]))
    return net


def as_pyagrum(net):
    """The diagram, and its decisions in order."""
    decisions = [name for name in net.topological_order() if net.kind(name) == "Decision"]
    return tn.to_pyagrum(net), decisions


def solve_by_pyagrum(diagram, decisions):
    import pyagrum as gum

    solver = gum.ShaferShenoyLIMIDInference(diagram)
    solver.addNoForgettingAssumption(decisions)
    solver.makeInference()
    return solver.MEU()["mean"]
