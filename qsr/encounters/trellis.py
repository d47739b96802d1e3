"""The scaled forward-backward algorithm, on several sequences at once and only over the transitions that can happen."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints, offsets_of
from passerby.core.errors import InputError
from passerby.core.jit import jitable, kernel
from passerby.core.lanes import LANES, add_product, store, vector

if TYPE_CHECKING:
    from hmmlearn.hmm import CategoricalHMM

_ALIGNMENT = 8 * LANES  # bytes; a row that straddles two lines of the cache takes twice as long


class Batch(NamedTuple):
    """Sequences of symbols, one after another."""

    symbols: Ints
    starts: Ints
    lengths: Ints
    order: Ints  # the longest first, so that those that are worked on together end at about the same time

    @classmethod
    def of(cls, symbols: Ints, lengths: Sequence[int]) -> "Batch":
        """From the joined sequences, and the length of each."""
        sizes = np.array(lengths, np.int64)
        if sizes.sum() != len(symbols) or sizes.min(initial=1) < 1:
            raise InputError(f"the lengths must each be 1 or more, and sum to the {len(symbols)} samples")
        return cls(np.array(symbols, np.int64).ravel(), offsets_of(sizes), sizes, np.argsort(-sizes, kind="stable"))


class Answers(NamedTuple):
    """What some models say of a batch. The first axis of each is the models."""

    log_likelihoods: Floats  # [sequence]; -inf if it is impossible
    last: Floats  # [sequence, state]: the probabilities at the last symbol
    starts: Floats  # [state]; these three are expected counts over all the sequences, and empty unless asked for
    transitions: Floats  # [from, to]
    emissions: Floats  # [symbol, state]


class _Edges(NamedTuple):
    """The nonzero cells of a matrix, row by row. Unsigned numbers spare numba a test for each index."""

    offsets: NDArray[np.uint64]
    column: NDArray[np.uint64]
    probability: Floats


class _Parameters(NamedTuple):
    start: Floats
    emissions: Floats  # [state, symbol]
    incoming: _Edges  # a row for each state that is entered
    outgoing: _Edges


class _Workspace(NamedTuple):
    """The last axis of each is the lanes. After a sequence's end, its lane emits nothing and so adds nothing."""

    alpha: Floats  # [time, state]; without counts, it holds only the last two times
    gain: Floats  # [time], by which alpha was multiplied to sum to 1
    emitted: Floats  # [state]: the probability of the present symbol
    beta: Floats  # [state]
    ahead: Floats  # [state]: beta at the next time, with its emission and its gain
    flows: Floats  # [outgoing edge]: its count, but for its own probability


def forward_backward(batch: Batch, hmms: Sequence["CategoricalHMM"], *, counts: bool = False) -> Answers:
    """Run the forward pass and, for the `counts` that Baum-Welch needs, the backward pass too."""
    start, transitions, emissions = (
        np.array([getattr(hmm, name) for hmm in hmms], np.float64, order="C")
        for name in ("startprob_", "transmat_", "emissionprob_")
    )
    models, states, symbols = emissions.shape
    if (start.shape, transitions.shape) != ((models, states), (models, states, states)):
        raise InputError("the matrices of the HMM do not fit each other")
    if batch.symbols.min(initial=0) < 0 or batch.symbols.max(initial=0) >= symbols:
        raise InputError(f"the symbols of this HMM are 0 to {symbols - 1}")
    sequences, counted, times = len(batch.lengths), states * counts, batch.lengths.max(initial=0) if counts else 2
    shapes = [(sequences,), (sequences, states), (counted,), (counted, states), (symbols, counted)]
    found = Answers(*(np.zeros((models, *shape)) for shape in shapes))
    work = tuple(
        _lanes(*shape) for shape in [(times, states), (times,), (states,), (counted,), (counted,), (counted**2,)]
    )
    edges = np.empty((2, states + 1), np.uint64), np.empty((2, states**2), np.uint64), np.empty((2, states**2))
    # Plain tuples, since numba is slow to unpack named ones.
    _run(tuple(batch), start, transitions, emissions, edges, work, tuple(found))
    return found


def _lanes(*shape: int) -> Floats:
    """An empty array of this shape, with a last axis of lanes."""
    size = math.prod(shape) * LANES
    memory = np.empty(size + LANES)
    return memory[-memory.ctypes.data % _ALIGNMENT // memory.itemsize :][:size].reshape(*shape, LANES)


@kernel
def _run(
    batch_arrays: Any,
    start: Floats,
    transitions: Floats,
    emissions: Floats,
    edges: Any,
    work_arrays: Any,
    all_found: Any,
) -> None:
    batch, work, (offsets, column, probability) = Batch(*batch_arrays), _Workspace(*work_arrays), edges
    incoming, outgoing = _Edges(offsets[0], column[0], probability[0]), _Edges(offsets[1], column[1], probability[1])
    counted = len(work.beta)
    for n in range(len(start)):
        model = _Parameters(start[n], emissions[n], incoming, outgoing)
        found = Answers(all_found[0][n], all_found[1][n], all_found[2][n], all_found[3][n], all_found[4][n])
        _list_edges(transitions[n], True, incoming)
        if counted:
            _list_edges(transitions[n], False, outgoing)
            for edge in range(outgoing.offsets[counted]):
                store(work.flows[edge], 0.0)
        for first in range(0, len(batch.order), LANES):
            sequences = batch.order[first : first + LANES]
            _forward(batch, sequences, model, work, found)
            if counted:
                _backward(batch, sequences, model, work, found)
        for state in range(counted):
            for edge in range(outgoing.offsets[state], outgoing.offsets[state + 1]):
                for lane in range(LANES):
                    found.transitions[state, outgoing.column[edge]] += (
                        work.flows[edge, lane] * outgoing.probability[edge]
                    )


@jitable
def _list_edges(matrix: Floats, transposed: bool, edges: _Edges) -> None:
    edges.offsets[0] = count = 0
    for row in range(len(matrix)):
        for column in range(len(matrix)):
            if (value := matrix[column, row] if transposed else matrix[row, column]) > 0:
                edges.column[count], edges.probability[count] = column, value
                count += 1
        edges.offsets[row + 1] = count


@jitable
def _emit(batch: Batch, sequences: Ints, time: int, emissions: Floats, emitted: Floats) -> int:
    """Fill `emitted`, and count the sequences that are still going. They have the first lanes."""
    for state in range(len(emitted)):
        store(emitted[state], 0.0)
    for lane, sequence in enumerate(sequences):
        if time >= batch.lengths[sequence]:
            return lane
        symbol = np.uint64(batch.symbols[batch.starts[sequence] + time])
        for state in range(len(emitted)):
            emitted[state, lane] = emissions[state, symbol]
    return len(sequences)


@jitable
def _forward(batch: Batch, sequences: Ints, model: _Parameters, work: _Workspace, found: Answers) -> None:
    states, kept, edges = len(model.start), len(work.alpha), model.incoming
    for time in range(batch.lengths[sequences[0]]):
        alpha, before, gain = work.alpha[time % kept], work.alpha[(time - 1) % kept], work.gain[time % kept]
        going, total = _emit(batch, sequences, time, model.emissions, work.emitted), vector(0.0)
        for state in range(states):
            prior = vector(0.0 if time else model.start[state])
            if time:
                for edge in range(edges.offsets[state], edges.offsets[state + 1]):
                    prior = add_product(prior, before[edges.column[edge]], edges.probability[edge])
            store(alpha[state], add_product(0.0, prior, work.emitted[state]))
            total = add_product(total, prior, work.emitted[state])
        store(gain, total)
        for lane in range(going):
            found.log_likelihoods[sequences[lane]] += np.log(gain[lane])
            gain[lane] = 1 / gain[lane] if gain[lane] > 0 else 0.0
        for state in range(states):
            store(alpha[state], add_product(0.0, alpha[state], gain))
        for lane in range(going):
            if time == batch.lengths[sequences[lane]] - 1:
                for state in range(states):
                    found.last[sequences[lane], state] = alpha[state, lane]


@jitable
def _backward(batch: Batch, sequences: Ints, model: _Parameters, work: _Workspace, found: Answers) -> None:
    states, beta, ahead, edges = len(model.start), work.beta, work.ahead, model.outgoing
    for state in range(states):
        store(ahead[state], 0.0)
    for time in range(batch.lengths[sequences[0]] - 1, -1, -1):
        alpha = work.alpha[time]
        for state in range(states):
            here, rest = vector(alpha[state]), vector(0.0)
            for edge in range(edges.offsets[state], edges.offsets[state + 1]):
                onward = vector(ahead[edges.column[edge]])
                rest = add_product(rest, onward, edges.probability[edge])
                store(work.flows[edge], add_product(work.flows[edge], here, onward))
            store(beta[state], rest)
        for lane in range(_emit(batch, sequences, time, model.emissions, work.emitted)):
            if time == batch.lengths[sequences[lane]] - 1:
                for state in range(states):
                    beta[state, lane] = 1.0
            counts = found.emissions[batch.symbols[batch.starts[sequences[lane]] + time]]
            for state in range(states):
                counts[state] += alpha[state, lane] * beta[state, lane]
            for state in range(0 if time else states):
                found.starts[state] += alpha[state, lane] * beta[state, lane]
        for state in range(states):
            store(ahead[state], add_product(0.0, add_product(0.0, beta[state], work.emitted[state]), work.gain[time]))
