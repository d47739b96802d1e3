"""The page that every evaluation writes: what was run, a picture, the findings, and then the figures and tables."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from matplotlib.figure import Figure

from passerby.core.files.csv_output import write_csv
from passerby.core.files.output import PathLike, staged
from passerby.experiments.glossary.measures import SHARE, measure
from passerby.experiments.glossary.methods import Topic
from passerby.experiments.statistics import within_limits
from passerby.report.colours import keeping_colours
from passerby.report.numbers import column_texts, number_text
from passerby.report.style import figure, lean_fonts
from passerby.report.templates import render, setting_text
from passerby.report.terms import Terms

Cell = tuple[str, str]  # a text, and the small one below it: an interval, or which way is better
_WORDED = re.compile(r"(?!never$)[^\W\d]")  # a column with such a cell is set to the left
_PIXELS = 104  # on the page for an inch of figure, so that the type is of one size in all
_OF_METHODS, _OF_MEASURES = ("method", "policy", "predictor", "model"), ("measure", "metric")  # columns that name them


class Page:
    """Collects a report's parts in order. Made by `report_page`.

    Attributes:
        folder: The folder that receives the report's files.
        about: Paragraphs under the title, which say what was run and on what.
        findings: Sentences that state the main results.
        warnings: Sentences that say why a result may mislead. They stand before the findings.
        blocks: The headings, figures, tables, links and definitions so far.
        lead: How many of the blocks stand before the findings, such as an opening picture.
        topic: While this names a topic of Passerby's glossary, such as "policies", the page defines each method and
            measure where it is first shown. By default it is None, and all names are taken to be your own.
        colours: The colour of each method that has been drawn.
        terms: What has been defined.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.about: list[str] = []
        self.findings: list[str] = []
        self.warnings: list[str] = []
        self.blocks: list[dict[str, Any]] = []
        self.lead = 0
        self.topic: Topic | None = None
        self.colours: dict[str, str] = {}
        self.terms = Terms()

    def section(self, heading: str, text: str) -> None:
        """Begin a section.

        Args:
            heading: The section's title.
            text: Its opening paragraph.
        """
        self.blocks.append({"heading": heading, "text": text})

    def define(self, methods: Iterable[str] = (), measures: Iterable[str] = (), words: Iterable[str] = ()) -> None:
        """Add the glossary's definitions of these terms, unless the page has them already.

        Args:
            methods: Methods or policies of the page's `topic`. By default none.
            measures: Measures. One that the glossary lacks is left out. By default none.
            words: Technical words, such as "track". By default none.
        """
        if new := self.terms.new(self.topic, methods, measures, words):
            self.blocks.append({"terms": new})

    @contextmanager
    def figure(self, name: str, caption: str, height: float, width: float = 10.0) -> Iterator[Figure]:
        """Add a figure, which is also saved as PDF and SVG. A method has one colour in all figures of a page.

        Args:
            name: The name of its files, without a suffix.
            caption: The text that explains it.
            height: In inches.
            width: In inches. By default 10.

        Yields:
            The Matplotlib figure to draw on inside the `with` block.
        """
        svg, known = self.folder / f"{name}.svg", len(self.colours)
        with figure(width, height) as drawing, keeping_colours(self.colours):
            yield drawing
            # Laid out once, since each `savefig` would otherwise draw everything twice.
            if engine := drawing.get_layout_engine():
                engine.execute(drawing)
            drawing.set_layout_engine(None)
            box = drawing.get_tightbbox().padded(0.06)
            drawing.savefig(svg, bbox_inches=box, metadata={"Date": None})
            with lean_fonts():
                drawing.savefig(self.folder / f"{name}.pdf", bbox_inches=box, metadata={"CreationDate": None})
        picture = {"image": _embedded(svg, "svg+xml"), "width": round(_PIXELS * box.width)}
        self.blocks.append({**picture, "caption": caption, "files": _files(name, "pdf", "svg")})
        self.define(list(self.colours)[known:])

    def animation(self, name: str, caption: str) -> None:
        """Add a GIF.

        Args:
            name: The name of its file in `folder`, without the suffix.
            caption: The text that explains it.
        """
        image = _embedded(self.folder / f"{name}.gif", "gif")
        self.blocks.append({"image": image, "caption": caption, "files": _files(name, "gif")})

    def table(self, name: str, caption: str, table: pd.DataFrame) -> None:
        """Add a table, which is also saved as CSV.

        Args:
            name: The name of its files, without a suffix.
            caption: The text that explains it.
            table: The rows to show.
        """
        columns = [column_texts(column) for _, column in table.items()]
        rows = [[(text, "") for text in row] for row in zip(*columns, strict=True)]
        self._add_table(name, caption, table, [(str(column), "") for column in table.columns], rows)

    def scores(
        self,
        name: str,
        caption: str,
        table: pd.DataFrame,
        rows: Sequence[str],
        columns: str,
        *,
        shares: bool = False,
        decimals: int = 2,
    ) -> None:
        """Add a table of scores with their confidence intervals.

        Args:
            name: The name of its files, without a suffix.
            caption: The text that explains it.
            table: A row for each score, with the columns `mean`, `low` and `high`.
            rows: The columns whose values name the rows shown.
            columns: The column whose values name the columns shown.
            shares: Whether the values are shares, such as accuracies, whose intervals are then kept within 0 and 1.
                By default not.
            decimals: How many to show of a small value, unless the glossary knows its measure. By default 2.
        """
        table = within_limits(table, SHARE) if shares else table
        heads = {column: self._heads(table[column]) for column in (*rows, columns)}
        names, lines = list(dict.fromkeys(heads[columns])), dict[tuple[Cell, ...], dict[Cell, Cell]]()
        for number, row in enumerate(table.to_dict("records")):
            own = next((measure(row[name]).decimals for name in _OF_MEASURES if name in row and self.topic), decimals)
            mean, low, high = (number_text(row[part], own, like=row["mean"]) for part in ("mean", "low", "high"))
            cells = lines.setdefault(tuple(heads[column][number] for column in rows), {})
            cells[heads[columns][number]] = mean, f"{low} to {high}" if row["low"] < row["high"] else ""
        shown = [[*key, *(cells.get(column, ("", "")) for column in names)] for key, cells in lines.items()]
        keys = [("measure" if column in _OF_MEASURES and self.topic else column, "") for column in rows]
        self._add_table(name, caption, table, [*keys, *names], shown)
        if self.topic and table["low"].notna().any():
            self.define(words=["95% interval"])

    def links(self, caption: str, files: Mapping[str, PathLike], *, preview: bool = False) -> None:
        """Add a list of links to files, such as replays.

        Args:
            caption: The text that explains the list.
            files: Files in `folder`, by the words to show. A path may be relative to `folder`.
            preview: Whether the first file is a web page that is to be shown above the list. By default not.
        """
        paths = {words: (self.folder / file).relative_to(self.folder) for words, file in files.items()}
        links = {words: quote(path.as_posix()) for words, path in paths.items()}
        self.blocks.append({"links": links, "caption": caption, "preview": preview})

    def _heads(self, column: pd.Series) -> list[Cell]:
        if column.name in _OF_MEASURES and self.topic:
            return [(one.label, one.direction) for one in map(measure, column)]
        return [(text, "") for text in column_texts(column)]

    def _add_table(
        self, name: str, caption: str, table: pd.DataFrame, heads: list[Cell], rows: list[list[Cell]]
    ) -> None:
        write_csv(table, self.folder / f"{name}.csv")
        worded = [any(_WORDED.match(row[n][0]) for row in rows) for n in range(len(heads))]
        self.blocks.append(
            {"columns": heads, "worded": worded, "rows": rows, "caption": caption, "files": _files(name, "csv")}
        )
        if self.topic:
            self.define(_names_in(table, _OF_METHODS), _names_in(table, _OF_MEASURES))


@contextmanager
def report_page(
    title: str, out: PathLike, *, command: str = "", settings: Mapping[str, object] | None = None, force: bool = False
) -> Iterator[Page]:
    """Write a report as one HTML page.

    Args:
        title: The report's title.
        out: The folder to write. It appears when the `with` block ends, with `report.html` in it.
        command: The command that makes the report again, shown at its end. By default none.
        settings: The settings to show with it, which should include the seed. By default none.
        force: Whether to replace an existing output. By default it is refused.

    Yields:
        The page to fill inside the `with` block.
    """
    with staged(out, force=force) as folder:
        folder.mkdir()
        page = Page(folder)
        yield page
        shown = {name: setting_text(value) for name, value in (settings or {}).items()}
        parts = {"findings": list(map(page.terms.around_methods, page.findings)), **_arranged(page)}
        html = render("page.html", title=title, command=command, settings=shown, page=page, **parts)
        (folder / "report.html").write_text(html, encoding="utf-8")


def _arranged(page: Page) -> dict[str, list[dict[str, Any]]]:
    """The blocks before the findings and after them. Definitions wait until after, and neighbouring ones are joined."""
    lead, rest = page.blocks[: page.lead], list[dict[str, Any]]()
    for block in [*(block for block in lead if "terms" in block), *page.blocks[page.lead :]]:
        joins = "terms" in block and rest and "terms" in rest[-1]
        rest.append({"terms": rest.pop()["terms"] + block["terms"]} if joins else block)
    return {"lead": [block for block in lead if "terms" not in block], "rest": rest}


def _names_in(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    return [str(name) for column in columns if column in table for name in table[column].dropna().unique()]


def _embedded(file: Path, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"


def _files(name: str, *suffixes: str) -> dict[str, str]:
    return {suffix.upper(): quote(f"{name}.{suffix}") for suffix in suffixes}
