"""Networks whose steps are too large to list, against NumPy."""

import numpy as np
from numpy.testing import assert_allclose

import tallynet as tn

SIZES = [(2, 2, 2, 3), (2, 3, 4, 5, 7), (9, 16, 21), (2, 67, 80, 130)]


def random_potentials(seed):
    """Three to five large tables whose axes overlap in any order, and two small ones."""
    rng = np.random.default_rng(seed)
    sizes = []
    while np.prod(sizes, dtype=float) < 2e5:
        sizes.append(int(rng.choice(SIZES[seed % len(SIZES)])))
    scopes = []
    for share in [0.6] * rng.integers(3, 6) + [0.2] * 2:
        scopes.append(rng.permutation(len(sizes))[: max(1, round(share * len(sizes)))].tolist())
    scopes.append(list(set(range(len(sizes))).difference(*scopes)) or [0])
    tables = [rng.random([sizes[axis] for axis in scope]) for scope in scopes]
    return scopes, [np.where(table < 0.1, 0, table) for table in tables]


def check_potentials(seed, threads):
    scopes, tables = random_potentials(seed)
    pairs = list(zip(scopes, tables, strict=True))
    net = tn.MarkovNetwork([tn.Potential([*map(str, scope)], table) for scope, table in pairs])
    axes = list(range(len(net.variables)))
    joint = np.einsum(*(part for scope, table in pairs for part in (table, scope)), axes)
    marginals = [np.einsum(joint, axes, [axis]) / joint.sum() for axis in axes]
    for _ in range(9):  # A plan is compiled on its second use, and without zeros on its eighth.
        posterior = net.infer(threads=threads)
        assert_allclose(posterior.log_evidence, np.log(joint.sum()), rtol=1e-11)
        for axis, expected in enumerate(marginals):
            assert_allclose(posterior[str(axis)], expected, rtol=1e-10, err_msg=f"seed {seed}")
    best = net.mpe(threads=threads)
    assert_allclose(best.log_probability, np.log(joint.max()), atol=1e-10)
    assert joint[tuple(int(best.assignment[str(axis)]) for axis in axes)] == joint.max()


def overlapping_gates(seed):
    """Noisy gates of every window shape over 18 shared parents, all observed but the last."""
    rng = np.random.default_rng(seed)
    net = tn.Network()
    roots = [net.add(f"x{i}", tn.Bernoulli(rng.uniform(0.2, 0.8))) for i in range(18)]
    for at in range(12):
        parents = rng.choice(roots, rng.integers(6, 11), replace=False).tolist()
        noise = {"sensitivity": 0.9, "specificity": 0.8}
        kinds = [
            tn.Count(parents, **noise),
            tn.AtLeast(3, parents, **noise),
            tn.Exactly(2, parents, **noise),
            tn.NoisyOr(dict.fromkeys(parents, 0.4), leak=0.01),
        ]
        net.add(f"g{at}", kinds[rng.integers(4)])
    drawn = net.sample(1, seed=seed).to_frame().iloc[0]
    return net, {f"g{at}": str(drawn[f"g{at}"]) for at in range(11)}


def check_gates(seed, threads):
    net, evidence = overlapping_gates(seed)
    operands = []
    for name in net:
        scope = [int(parent[1:]) for parent in net.parents(name)]
        if name in evidence:
            operands += [net.table(name)[..., int(evidence[name])], scope]
        elif name.startswith("x"):
            operands += [net.table(name), [int(name[1:])]]
    joint = np.einsum(*operands, range(18))
    whole = net.plan(evidence).stats
    for memory in None, whole.peak_bytes // 3, whole.largest_table * 4 + 30_000:
        posterior = net.infer(evidence, threads=threads, memory=memory)
        assert posterior.stats.peak_bytes <= (memory or whole.peak_bytes)
        assert_allclose(posterior.log_evidence, np.log(joint.sum()), rtol=1e-11)
        for axis in range(18):
            expected = np.einsum(joint, range(18), [axis]) / joint.sum()
            assert_allclose(posterior[f"x{axis}"], expected, rtol=1e-10, err_msg=f"seed {seed}")
