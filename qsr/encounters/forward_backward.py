"""The scaled forward-backward algorithm on many sequences at once, as one matrix product for each time step."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from scipy import sparse

from passerby.core.arrays import Floats, Ints, offsets_of, owners, ranges
from passerby.core.errors import InputError

_RESCALE_EVERY = 6  # steps; even if each has a probability of 1e-40, that is far from underflow


class Batch:
    """Sequences laid out by time: first all their first symbols, longest sequence first, and so on."""

    def __init__(self, symbols: Ints, lengths: Ints) -> None:
        order = np.argsort(-lengths, kind="stable")
        widths = np.searchsorted(-lengths[order], -np.arange(lengths.max(initial=0)))  # sequences still going
        self.sequence = order[ranges(np.zeros_like(widths), widths)]
        self.symbols = symbols[offsets_of(lengths)[self.sequence] + owners(widths)]
        self.starts: list[int] = offsets_of(widths).tolist()
        self.last = offsets_of(widths)[lengths - 1] + np.argsort(order)  # the row of each sequence's last symbol

    @classmethod
    def of(cls, sequences: Sequence[Ints]) -> "Batch":
        """From separate arrays."""
        return cls(np.concatenate([np.zeros(0, np.int64), *sequences]), np.array(list(map(len, sequences)), np.int64))

    def forward(self, start: Floats, transitions: Floats, emissions: Floats, every: int = 1) -> tuple[Floats, Floats]:
        """Each symbol's state probabilities given those before, and its own probability.

        With `every`, they are only rescaled that often. The matrices may have a leading axis of models, and
        then the results have it too.
        """
        alpha = np.ascontiguousarray(np.swapaxes(emissions, -1, -2)).take(self.symbols, axis=-2)
        scale, ones, before = np.ones((*alpha.shape[:-1], 1)), np.ones((len(start), 1)), None
        times: Any = np.matmul if alpha.ndim == 3 else np.dot  # dot is quicker to call, but takes only one model
        for step, (first, end) in enumerate(pairwise(self.starts)):
            now = alpha[..., first:end, :]
            now *= start if before is None else times(before[..., : end - first, :], transitions)
            if step % every == 0:
                now /= np.matmul(now, ones, out=scale[..., first:end, :])
            before = now
        return alpha, scale[..., 0]

    def log_likelihoods(self, hmms: Sequence[CategoricalHMM]) -> Floats:
        """A row for each sequence, and a column for each of these models, which share their start."""
        matrices = [np.array([getattr(hmm, name) for hmm in hmms]) for name in ("transmat_", "emissionprob_")]
        alpha, scale = self.forward(hmms[0].startprob_, matrices[0].squeeze(), matrices[1].squeeze(), _RESCALE_EVERY)
        rescaled = [np.bincount(self.sequence, row, len(self.last)) for row in np.log(np.atleast_2d(scale))]
        return np.transpose(rescaled + np.log(alpha[..., self.last, :].sum(axis=-1)))


class BatchedHMM(CategoricalHMM):
    """hmmlearn's model, with the same results, whose `fit` and `score` work on all the sequences at once."""

    def score(self, X: Ints, lengths: Sequence[int] | None = None) -> float:
        """The log-likelihood of the sequences together. The matrices are checked when a model loads, not here."""
        symbols = np.asarray(X)
        usual = self._has_matrices and symbols.dtype.kind == "i" and symbols.shape[1:] == (1,) and len(symbols)
        if usual and 0 <= symbols.min() <= symbols.max() < self.emissionprob_.shape[1]:
            with np.errstate(divide="ignore", invalid="ignore"):
                total = float(_batch(symbols, lengths).log_likelihoods([self]).sum())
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
        batch, backwards = _batch(X, lengths), np.ascontiguousarray(self.transmat_.T)
        alpha, scale = batch.forward(self.startprob_, self.transmat_, self.emissionprob_)
        beta, starts = np.ones_like(alpha), batch.starts
        ahead = np.ascontiguousarray(self.emissionprob_.T)[batch.symbols]
        ahead /= scale[:, None]
        for previous, first, end in reversed(list(zip(starts, starts[1:], starts[2:], strict=False))):
            ahead[first:end] *= beta[first:end]
            np.matmul(ahead[first:end], backwards, out=beta[previous : previous + end - first])
        widths = np.diff(starts)
        earlier = ranges(np.array(starts[:-2], np.int64), widths[1:])
        beta *= alpha  # now the posteriors
        rows = np.arange(len(scale) + 1)
        shown = sparse.csc_array((np.ones(len(scale)), batch.symbols, rows), shape=(self.n_features, len(scale)))
        stats = {
            "nobs": len(batch.last),
            "start": beta[: starts[1]].sum(axis=0),
            "trans": self.transmat_ * (alpha[earlier].T @ ahead[starts[1] :]),
            "obs": (shown @ beta).T,
        }
        return stats, float(np.log(scale).sum())


def _batch(X: Ints, lengths: Sequence[int] | None) -> Batch:
    sizes = np.array([len(X)] if lengths is None else lengths, dtype=np.int64)
    if sizes.sum() != len(X) or sizes.min() < 1:
        raise InputError(f"the lengths must each be 1 or more, and sum to the {len(X)} samples")
    return Batch(np.asarray(X).ravel(), sizes)
