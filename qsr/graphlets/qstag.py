"""The Qualitative Spatio-Temporal Activity Graph, as networkx graphs (Duckworth et al. 2016, section 3.2).

This is the form to look at. Learning counts the same graphlets on integer arrays, in `graphlets`.
"""

from collections.abc import Iterator
from itertools import combinations

import networkx as nx
import pandas as pd

from passerby.qsr.calculi.allen import Allen, allen
from passerby.qsr.graphlets.codes import MAX_EPISODES, Graphlet

HUMAN = ("human",)


def qstag(episodes: pd.DataFrame) -> nx.DiGraph:
    """Build the Qualitative Spatio-Temporal Activity Graph of one track.

    Each node has a `layer` (object, spatial or temporal) and a `label`. Edges run from a relation's
    first argument to the relation, and from there to its second argument.

    Args:
        episodes: the track's rows of `Encoder.episodes`; the columns `object,relations,first,last` are used.

    Returns:
        The directed graph.
    """
    graph = nx.DiGraph()
    graph.add_node(HUMAN, layer="object", label="human")
    rows = episodes.sort_values(["first", "last"], kind="stable")[["object", "relations", "first", "last"]]
    for number, (name, relations, first, last) in enumerate(rows.itertuples(index=False)):
        graph.add_node(("object", name), layer="object", label=name)
        graph.add_node(("episode", number), layer="spatial", label=relations, frames=(first, last))
        nx.add_path(graph, [HUMAN, ("episode", number), ("object", name)])
    for (a, a_frames), (b, b_frames) in combinations(nx.get_node_attributes(graph, "frames").items(), 2):
        node = ("allen", a[1], b[1])
        graph.add_node(node, layer="temporal", label=allen(a_frames, b_frames))
        nx.add_path(graph, [a, node, b])
    return graph


def subgraphs(graph: nx.DiGraph) -> Iterator[nx.DiGraph]:
    """The graphlets of a QSTAG: the human, one object, and up to three episodes without a break."""
    for landmark in (node for node in graph if node[0] == "object"):
        own = set(graph.predecessors(landmark))
        meets = {
            episode: later
            for episode in own
            for relation in graph.successors(episode)
            for later in graph.successors(relation)
            if graph.nodes[relation]["label"] is Allen.MEETS and later in own
        }
        for episode in sorted(own):
            chain = [episode]
            while chain[-1] is not None and len(chain) <= MAX_EPISODES:
                temporal = [("allen", a[1], b[1]) for a, b in combinations(chain, 2)]
                yield graph.subgraph([HUMAN, landmark, *chain, *temporal])
                chain.append(meets.get(chain[-1]))


def as_graphlet(subgraph: nx.DiGraph) -> Graphlet:
    """The word that one of `subgraphs` stands for."""
    (name,) = (node[1] for node in subgraph if node[0] == "object")
    spatial = sorted(node for node in subgraph if node[0] == "episode")
    return Graphlet(name, tuple(subgraph.nodes[node]["label"] for node in spatial))
