"""Figures of graphs: a QSTAG, the conceptual neighbourhood, and an HMM's likely paths."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes

from passerby.report.style import GREY, INK, SEEN, literal

Positions = Mapping[Any, tuple[float, float]]


def plot_qstag(ax: Axes, graph: nx.DiGraph) -> None:
    """The three layers, with objects at the top."""
    positions: dict[Any, tuple[float, float]] = {}
    for height, layer in enumerate(("temporal", "spatial", "object")):
        nodes = [node for node, own in graph.nodes(data="layer") if own == layer]
        positions |= {node: ((place + 0.5) / len(nodes), height) for place, node in enumerate(nodes)}
    labels = {
        node: ", ".join(label) if isinstance(label, tuple) else label for node, label in graph.nodes(data="label")
    }
    _draw(ax, graph, positions, labels, dict.fromkeys(graph.edges, 0.8), bend=0.0)


def plot_hmm(ax: Axes, graph: nx.DiGraph) -> None:
    """A graph from `hmm_graph`, from start on the left to end on the right. Wider arrows are likelier."""
    depth = nx.single_source_shortest_path_length(graph, "start")
    depth["end"] = max(steps for node, steps in depth.items() if node != "end") + 1
    positions: dict[str, tuple[float, float]] = {}
    for column in sorted(set(depth.values())):
        nodes = [node for node in graph if depth[node] == column]
        nodes.sort(
            key=lambda node: np.mean([positions[p][1] for p in graph.predecessors(node) if p in positions] or [0])
        )
        positions |= {
            node: (column, place - (len(nodes) - 1) / 2 + 0.3 * (column % 2)) for place, node in enumerate(nodes)
        }
    widths = {(a, b): 3.5 * probability for a, b, probability in graph.edges(data="probability")}
    _draw(ax, graph, positions, {node: node for node in graph}, widths, bend=0.15)


def plot_neighbourhood(ax: Axes, graph: nx.DiGraph) -> None:
    """QTC states on a grid, the first two symbols choosing the block and the last two the place in it."""
    digits = {state: ["-0+".index(symbol) for symbol in state.ljust(4, "0")] for state in graph}
    positions = {state: (3.6 * d[1] + d[3], -3.6 * d[0] - d[2]) for state, d in digits.items()}
    nx.draw_networkx_edges(graph.to_undirected(), positions, ax=ax, width=0.3, edge_color=SEEN, alpha=0.4)
    _draw(ax, graph, positions, {state: state for state in graph}, {}, bend=0.0)


def _draw(
    ax: Axes,
    graph: nx.DiGraph,
    positions: Positions,
    labels: Mapping[Any, str],
    widths: Mapping[Any, float],
    bend: float,
) -> None:
    box = {"boxstyle": "round,pad=0.3", "fc": "white", "ec": GREY, "lw": 0.7}
    style: dict[str, Any] = {
        "ha": "center",
        "va": "center",
        "family": "monospace",
        "size": 8,
        "color": INK,
        "bbox": box,
    }
    texts = {node: ax.text(*positions[node], literal(labels[node]), zorder=3, **style) for node in graph}
    for (a, b), width in widths.items():
        arrow = {"arrowstyle": "-|>", "lw": width, "color": SEEN, "connectionstyle": f"arc3,rad={bend}"}
        ends = {"patchA": texts[a].get_bbox_patch(), "patchB": texts[b].get_bbox_patch()}
        ax.annotate("", positions[b], positions[a], arrowprops=arrow | ends, zorder=4 if bend == 0 else 2)
    ax.update_datalim(list(positions.values()))
    ax.margins(0.06, 0.12)
    ax.autoscale_view()
    ax.set_axis_off()
