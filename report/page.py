"""The page that every evaluation writes: findings first, then figures and tables, each also as a file."""

import base64
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from matplotlib.figure import Figure

from passerby.core.files.csv_output import write_csv
from passerby.core.files.output import PathLike, staged
from passerby.report.style import figure
from passerby.report.templates import render, setting_text

Cell = tuple[str, str]  # a value, and its interval
_WORDED = re.compile(r"(?!never$)[^\W\d]")  # a column with such a cell is set to the left
_PIXELS = 104  # on the page for an inch of figure, so that the type is of one size in all


class Page:
    """Collects a report's parts in order. Made by `report_page`.

    Attributes:
        folder: The folder that receives the report's files.
        findings: Sentences that state the main results.
        blocks: The headings, figures, tables and links so far.
        lead: How many of the blocks stand before the findings, such as an opening picture.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.findings: list[str] = []
        self.blocks: list[dict[str, Any]] = []
        self.lead = 0

    def section(self, heading: str, text: str) -> None:
        """Begin a section.

        Args:
            heading: The section's title.
            text: Its opening paragraph.
        """
        self.blocks.append({"heading": heading, "text": text})

    @contextmanager
    def figure(self, name: str, caption: str, height: float, width: float = 10.0) -> Iterator[Figure]:
        """Add a figure, which is also saved as PDF and SVG.

        Args:
            name: The name of its files, without a suffix.
            caption: The text that explains it.
            height: In inches.
            width: In inches. By default 10.

        Yields:
            The Matplotlib figure to draw on inside the `with` block.
        """
        image = io.BytesIO()
        with figure(width, height) as drawing:
            yield drawing
            # Laid out once, since each `savefig` would otherwise draw everything twice.
            if engine := drawing.get_layout_engine():
                engine.execute(drawing)
            drawing.set_layout_engine(None)
            box = drawing.get_tightbbox().padded(0.06)
            drawing.savefig(image, format="png", bbox_inches=box)
            for suffix in ("pdf", "svg"):
                drawing.savefig(self.folder / f"{name}.{suffix}", bbox_inches=box)
        picture = {"image": base64.b64encode(image.getvalue()).decode(), "width": round(_PIXELS * box.width)}
        self.blocks.append({**picture, "caption": caption, "files": _files(name, "pdf", "svg")})

    def table(self, name: str, caption: str, table: pd.DataFrame) -> None:
        """Add a table, which is also saved as CSV.

        Args:
            name: The name of its files, without a suffix.
            caption: The text that explains it.
            table: The rows to show.
        """
        rows = [[(_text(value), "") for value in row] for row in table.astype(object).to_numpy()]
        self._add_table(name, caption, table, list(table.columns), rows)

    def scores(
        self, name: str, caption: str, table: pd.DataFrame, rows: Sequence[str], columns: str, *, shares: bool = False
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
        """
        names = list(table[columns].unique())
        lines = []
        for key, group in table.groupby(list(rows), sort=False):
            cells = {
                column: _with_interval(shares, *values)
                for column, *values in group[[columns, "mean", "low", "high"]].to_numpy()
            }
            lines.append([*((_text(part), "") for part in key), *(cells.get(column, ("", "")) for column in names)])
        self._add_table(name, caption, table, [*rows, *names], lines)

    def links(self, caption: str, files: Mapping[str, PathLike]) -> None:
        """Add a list of links to files, such as replays.

        Args:
            caption: The text that explains the list.
            files: Files in `folder`, by the words to show. A path may be relative to `folder`.
        """
        paths = {words: (self.folder / file).relative_to(self.folder) for words, file in files.items()}
        self.blocks.append(
            {"links": {words: quote(path.as_posix()) for words, path in paths.items()}, "caption": caption}
        )

    def _add_table(
        self, name: str, caption: str, table: pd.DataFrame, columns: list[str], rows: list[list[Cell]]
    ) -> None:
        write_csv(table, self.folder / f"{name}.csv")
        worded = [any(_WORDED.match(row[n][0]) for row in rows) for n in range(len(columns))]
        self.blocks.append(
            {"columns": columns, "worded": worded, "rows": rows, "caption": caption, "files": _files(name, "csv")}
        )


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
        html = render("page.html", title=title, command=command, settings=shown, **vars(page))
        (folder / "report.html").write_text(html, encoding="utf-8")


def _files(name: str, *suffixes: str) -> dict[str, str]:
    return {suffix.upper(): quote(f"{name}.{suffix}") for suffix in suffixes}


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return f"{value:,}" if type(value) is int else str(value)
    return f"{value:z,.{0 if abs(value) >= 100 else 1 if abs(value) >= 5 else 2}f}" if math.isfinite(value) else "never"


def _with_interval(shares: bool, mean: float, low: float, high: float) -> Cell:
    if shares and 0 <= mean <= 1:
        low, high = max(low, 0.0), min(high, 1.0)
    return _text(float(mean)), "" if pd.isna(low) else f"{_text(float(low))} to {_text(float(high))}"
