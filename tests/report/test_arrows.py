import networkx as nx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from passerby.report import plot_hmm


@pytest.mark.parametrize(("inches", "dpi"), [(4, 72), (10, 200)])
def test_an_arrow_runs_from_the_edge_of_one_label_to_that_of_the_next(inches, dpi):
    graph, figure = nx.DiGraph(), Figure(figsize=(inches, 2), dpi=dpi)
    graph.add_edges_from([("start", "--00"), ("start", "end"), ("--00", "end")], probability=0.5)
    plot_hmm(ax := figure.subplots(), graph)
    FigureCanvasAgg(figure).draw()
    boxes = {text.get_text(): text.get_bbox_patch().get_window_extent() for text in ax.texts}
    paths = ax.collections[0].get_paths()
    for (a, b), shaft, head in zip(graph.edges, paths[::2], paths[1::2], strict=True):
        for box, point in ((boxes[a], shaft.vertices[0]), (boxes[b], head.vertices[0])):
            assert not box.contains(*point)
            assert box.padded(6 * dpi / 72).contains(*point)
        assert np.all(head.vertices[1:3, 0] < head.vertices[0, 0])
