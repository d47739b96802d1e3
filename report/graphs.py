"""Figures of graphs: a QSTAG, the conceptual neighbourhood, and an HMM's likely paths."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes

from passerby.report.arrows import Arrow, Arrows, arc
from passerby.report.style import GREY, INK, ROBOT, SEEN, literal

Positions = Mapping[Any, tuple[float, float]]
Look = tuple[str, float, float]  # an arrow's colour, width and bend
_CLEAR = 0.24  # inches from a node's centre to an arrow that passes it


def plot_qstag(ax: Axes, graph: nx.DiGraph) -> None:
    """Draw an activity graph in its three layers: objects, spatial relations and temporal relations.

    Args:
        ax: The Matplotlib axes to draw on.
        graph: A qualitative spatio-temporal activity graph, whose nodes have a `layer` and a `label`.
    """
    positions: dict[Any, tuple[float, float]] = {}
    for height, layer in enumerate(("temporal", "spatial", "object")):
        nodes = [node for node, own in graph.nodes(data="layer") if own == layer]
        positions |= {node: ((place + 0.5) / len(nodes), height) for place, node in enumerate(nodes)}
    labels = {
        node: ", ".join(label) if isinstance(label, tuple) else label for node, label in graph.nodes(data="label")
    }
    _draw(ax, graph, positions, labels, dict.fromkeys(graph.edges, (SEEN, 0.8, 0.0)))


def plot_hmm(ax: Axes, graph: nx.DiGraph, path: Sequence[str] = ()) -> None:
    """Draw a hidden Markov model from left to right. Wider arrows are likelier, and grey ones lead back.

    Args:
        ax: The Matplotlib axes to draw on.
        graph: The graph that `hmm_graph` returns.
        path: States between the start and the end, whose arrows are drawn in orange. By default none.
    """
    forward = nx.DiGraph()
    forward.add_nodes_from(graph)
    depth = nx.single_source_shortest_path_length(graph, "start")
    for a, b in sorted(graph.edges, key=lambda edge: (depth[edge[0]] - depth[edge[1]], edge)):
        if depth[b] > depth[a] or b == "end" or (depth[b] == depth[a] and not nx.has_path(forward, b, a)):
            forward.add_edge(a, b)
    columns = [sorted(nodes) for nodes in nx.topological_generations(forward)]
    positions: dict[str, tuple[float, float]] = {}
    for sweep in range(5):  # each node moves towards its neighbours, so that fewer arrows cross
        for column, nodes in list(enumerate(columns))[:: -1 if sweep % 2 else 1]:
            nodes.sort(
                key=lambda node: np.mean(
                    [positions[p][1] for p in nx.all_neighbors(graph, node) if p in positions] or [0]
                )
            )
            positions |= {node: (column, place - (len(nodes) - 1) / 2) for place, node in enumerate(nodes)}
    marked = set(pairwise(["start", *path, "end"]))
    arrows = {
        (a, b): (
            ROBOT if (a, b) in marked else SEEN if positions[b][0] > positions[a][0] else GREY,
            0.3 + 2.5 * probability,
            _bend(ax, positions, a, b, graph.has_edge(b, a)),
        )
        for a, b, probability in graph.edges(data="probability")
    }
    _draw(ax, graph, positions, {node: node for node in graph}, arrows)
    ax.set_ylim(max(map(len, columns)) * np.array([-0.5, 0.5]))


def plot_neighbourhood(ax: Axes, graph: nx.DiGraph) -> None:
    """Draw QTC states on a grid. The first two symbols choose the block, and the last two the place in it.

    Args:
        ax: The Matplotlib axes to draw on.
        graph: QTC states, with an edge for each change that is possible in one step.
    """
    digits = {state: ["-0+".index(symbol) for symbol in state.ljust(4, "0")] for state in graph}
    positions = {state: (3.6 * d[1] + d[3], -3.6 * d[0] - d[2]) for state, d in digits.items()}
    nx.draw_networkx_edges(graph.to_undirected(), positions, ax=ax, width=0.3, edge_color=SEEN, alpha=0.4)
    _draw(ax, graph, positions, {state: state for state in graph}, {})


def _bend(ax: Axes, positions: Positions, a: str, b: str, both_ways: bool) -> float:
    """The least curvature with which an arrow keeps clear of the other nodes and of the axis's edge."""
    at = np.array(list(positions.values()))
    inches = np.array(ax.bbox.size) / ax.figure.dpi / (np.ptp(at, axis=0) + 1)
    places = dict(zip(positions, (at * inches) @ [1, 1j], strict=True))
    start, end, along = places.pop(a), places.pop(b), np.linspace(0, 1, 40)[:, None]

    def clearance(bend: float) -> float:
        curve = arc(start, end, bend, along)
        to_the_edge = ax.bbox.height / ax.figure.dpi / 2 - np.abs(curve.imag).max()
        return float(np.abs(curve - np.array(list(places.values()))).min(initial=min(_CLEAR, to_the_edge)))

    return max([0.15, 0.25, 0.4] if both_ways else [0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0.45, -0.45], key=clearance)


def _draw(
    ax: Axes, graph: nx.DiGraph, positions: Positions, labels: Mapping[Any, str], arrows: Mapping[Any, Look]
) -> None:
    box = {"boxstyle": "round,pad=0.3", "fc": "white", "ec": GREY, "lw": 0.7}
    style: dict[str, Any] = {"ha": "center", "va": "center", "family": "monospace", "size": 8, "color": INK}
    texts = {node: ax.text(*positions[node], literal(labels[node]), zorder=3, bbox=box, **style) for node in graph}
    if arrows:
        ax.add_artist(Arrows([Arrow(texts[a], texts[b], *look) for (a, b), look in arrows.items()], zorder=4))
    ax.update_datalim(list(positions.values()))
    ax.margins(0.04, 0.08)
    ax.autoscale_view()
    ax.set_axis_off()
