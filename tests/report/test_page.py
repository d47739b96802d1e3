import re
from xml.etree import ElementTree

import pandas as pd

from passerby.report.maps import plot_world
from passerby.report.page import report_page
from passerby.tracks import World
from passerby.tracks.world import landmark_table

HOSTILE = "=<script>alert(1)</script> $\\oops$"


def test_a_users_text_stays_text_in_the_page_the_figures_and_the_tables(tmp_path):
    with report_page(HOSTILE, tmp_path / "out", command=HOSTILE) as page:
        page.findings.append(HOSTILE)
        page.table("names", HOSTILE, pd.DataFrame({HOSTILE: [HOSTILE]}))
        with page.figure("world", HOSTILE, 2) as figure:
            plot_world(figure.subplots(), World(landmarks=landmark_table([(HOSTILE, "x", 0, 0)])))
    html = (tmp_path / "out/report.html").read_text()
    assert "<script>" not in html
    assert html.count("&lt;script&gt;") == 9
    assert (tmp_path / "out/names.csv").read_text().splitlines() == [f"'{HOSTILE}"] * 2
    assert (tmp_path / "out/world.pdf").read_bytes().startswith(b"%PDF")
    assert b"/Type3" not in (tmp_path / "out/world.pdf").read_bytes()
    svg = ElementTree.parse(tmp_path / "out/world.svg")
    assert not [node for node in svg.iter() if node.tag.endswith("script")]


def test_a_page_links_to_files_beside_it_and_ends_with_what_remakes_it(tmp_path):
    settings = {"seed": 0, "fragments": False, "region": None, "set": {"sensor.range": 5}, HOSTILE: [HOSTILE]}
    with report_page("A", tmp_path / "out", command="make a", settings=settings) as page:
        page.links("Replays", {"first": page.folder / "replays/a #1.html", HOSTILE: "javascript:alert(1)"})
    html = (tmp_path / "out/report.html").read_text()
    assert re.findall('<a href="(.*?)"', html) == ["replays/a%20%231.html", "javascript%3Aalert%281%29"]
    assert re.findall("<dd>(.*?)</dd>", html)[:4] == ["0", "no", "none", "sensor.range=5"]
    assert "<pre>make a</pre>" in html
    assert "<script>" not in html


def test_only_the_intervals_of_shares_are_cut_at_one(tmp_path):
    table = pd.DataFrame({"measure": ["gap"], "method": "a", "mean": 0.9, "low": -0.1, "high": 1.3})
    with report_page("A", tmp_path / "out") as page:
        page.scores("metres", "", table, ["measure"], "method")
        page.scores("shares", "", table, ["measure"], "method", shares=True)
    html = (tmp_path / "out/report.html").read_text()
    assert re.findall("<small>(.*?)</small>", html) == ["-0.10 to 1.30", "0.00 to 1.00"]
