"""A model whose tables are large enough for threads, matrix kernels and slicing."""

import numpy as np

import tallynet as tn


class Grid:
    """A Markov network on a grid, solved by a sweep that keeps one row's joint table."""

    def __init__(self, rows, columns, states, seed=0):
        rng = np.random.default_rng(seed)
        self.shape, self.states = (rows, columns), states
        self.down, self.right = rng.uniform(0.2, 1.5, (2, rows, columns, states, states))
        potentials = []
        for r, c in np.ndindex(self.shape):
            if r > 0:
                potentials.append(tn.Potential([f"{r - 1},{c}", f"{r},{c}"], self.down[r, c]))
            if c > 0:
                potentials.append(tn.Potential([f"{r},{c - 1}", f"{r},{c}"], self.right[r, c]))
        self.net = tn.MarkovNetwork(potentials)

    def last_row(self):
        """The joint table of the last row, with all else summed out."""
        table = np.ones((self.states,) * self.shape[1])
        for r, c in np.ndindex(self.shape):
            if r > 0:
                table = self.down[r, c].T @ table.reshape(self.states**c, self.states, -1)
            if c > 0:
                pairs = table.reshape(self.states ** (c - 1), self.states, self.states, -1)
                table = pairs * self.right[r, c][:, :, None]
        return table.reshape((self.states,) * self.shape[1])

    def check(self, **options):
        posterior, table = self.net.infer(**options), self.last_row()
        np.testing.assert_allclose(posterior.log_evidence, np.log(table.sum()), rtol=1e-11)
        for c in range(self.shape[1]):
            expected = np.moveaxis(table, c, 0).reshape(self.states, -1).sum(axis=1) / table.sum()
            np.testing.assert_allclose(posterior[f"{self.shape[0] - 1},{c}"], expected, rtol=1e-10)
        return posterior
