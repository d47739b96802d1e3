"""hmmlearn's model, with our own forward-backward pass in place of its slower one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from passerby.core.arrays import Ints
from passerby.core.errors import InputError
from passerby.qsr.encounters.trellis import Batch, forward_backward


class BatchedHMM(CategoricalHMM):
    """hmmlearn's model, with the same results, whose `fit` and `score` work on all the sequences at once."""

    def score(self, X: Ints, lengths: Sequence[int] | None = None) -> float:
        """The log-likelihood of the sequences together. The matrices are checked when a model loads, not here."""
        symbols = np.asarray(X)
        usual = self._has_matrices and symbols.dtype.kind == "i" and symbols.shape[1:] == (1,) and len(symbols)
        if usual and 0 <= symbols.min() <= symbols.max() < self.emissionprob_.shape[1]:
            total = float(forward_backward(_batch(symbols, lengths), [self]).log_likelihoods.sum())
            if np.isfinite(total):
                return total
        return float(super().score(X, lengths))  # which says what is wrong

    @property
    def _has_matrices(self) -> bool:
        return all(hasattr(self, name) for name in ("startprob_", "transmat_", "emissionprob_"))

    def _init(self, X: Ints, lengths: Sequence[int] | None = None) -> None:
        """With nothing to initialise, hmmlearn would only warn of too little data for cells that are fixed at zero."""
        if self.init_params or not self._has_matrices:
            super()._init(X, lengths)
        else:
            self._check_and_set_n_features(X)

    def _do_estep(self, X: Ints, lengths: Sequence[int] | None) -> tuple[dict[str, Any], float]:
        batch = _batch(X, lengths)
        found = forward_backward(batch, [self], counts=True)
        if not np.isfinite(total := float(found.log_likelihoods.sum())):
            raise InputError("a training sequence is impossible under this HMM")
        return {
            "nobs": len(batch.lengths),
            "start": found.starts[0],
            "trans": found.transitions[0],
            "obs": found.emissions[0].T,
        }, total


def _batch(X: Ints, lengths: Sequence[int] | None) -> Batch:
    return Batch.of(X, [len(X)] if lengths is None else lengths)
