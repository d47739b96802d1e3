"""Options, progress and printing that the commands share."""

import json
import math
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from passerby.experiments.pool import WorkerPool
    from passerby.report.page import Page
    from passerby.tracks import Dataset

Data = Annotated[Path, typer.Argument(metavar="DATA", help="A dataset folder, a plain table, or a supported format.")]
Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `fit` wrote.")]
OutFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")]
OutFile = Annotated[Path, typer.Option("--out", metavar="FILE", help="The file to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing output.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="S", help="The random seed.")]
Landmarks = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A name,type,x,y table, instead of the data's own.")
]
Preset = Annotated[str, typer.Option(metavar="NAME", help="default, or paper for the published method.")]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes; by default up to one a core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Public = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="The public datasets; by default where `data fetch` puts them."),
]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as sensor.range=5.")
]

HELD = ExitStack()  # what the running command holds until it ends


def group(description: str) -> typer.Typer:
    """A group of commands, with plain help and plain tracebacks."""
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def check_output(out: Path, force: bool, *inputs: Path | None) -> None:
    """Refuse an output that is taken or is an input before the work begins, and hold it until the command ends."""
    from passerby.core.files.output import reserved

    HELD.enter_context(reserved(out, force=force, inputs=list(filter(None, inputs))))


def start_workers(workers: int | None, module: str) -> "WorkerPool":
    """Workers that end with the command. Call it first, so that they import `module` while the command imports."""
    from passerby.experiments.pool import WorkerPool

    return HELD.enter_context(WorkerPool(workers, module))


def command_line() -> str:
    """The command as it was typed, for a report's footer."""
    return shlex.join(["passerby", *sys.argv[1:]])


def origin(path: Path, dataset: "Dataset") -> str:
    """A dataset's path with what its manifest says of its making, for a report's settings."""
    facts = [f"{key} {dataset.manifest[key]}" for key in ("source", "seed") if key in dataset.manifest]
    return f"{path} ({', '.join(facts)})" if facts else str(path)


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that shows the share done on standard error: a bar, or in a log a line per quarter."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=1.0)
            yield lambda share: bar.update(task, completed=share)
        return
    quarters = set[int]()

    def log(share: float) -> None:
        if 0.25 <= share < 1 and int(4 * share) not in quarters:
            quarters.add(int(4 * share))
            typer.echo(f"{label}: {share:.0%}", err=True)

    yield log


def report(result: Mapping[str, Any], as_json: bool) -> None:
    """Print a result as JSON, or as indented lines."""
    typer.echo(json.dumps(_plain(result)) if as_json else "\n".join(_lines(_plain(result), "")))


@contextmanager
def reporting(
    title: str, out: Path, *, settings: Mapping[str, object], numbers: Mapping[str, Any], force: bool, as_json: bool
) -> Iterator["Page"]:
    """Yield the page of `out/report.html` to be filled; then print its findings, and as JSON the `numbers` too."""
    from passerby.report.page import report_page

    with report_page(title, out, command=command_line(), settings=settings, force=force) as page:
        yield page
    said = {**({"warnings": page.warnings} if page.warnings else {}), "findings": page.findings}
    report({**said, **(numbers if as_json else {}), "report": out / "report.html"}, as_json)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def _lines(result: Mapping[str, Any], indent: str) -> Iterator[str]:
    for key, value in result.items():
        if isinstance(value, dict) and value:
            yield f"{indent}{key}:"
            yield from _lines(value, indent + "  ")
        elif isinstance(value, list) and value and isinstance(value[0], str):
            yield f"{indent}{key}:"
            yield from (f"{indent}  {item}" for item in value)
        elif value not in ({}, [], None):
            yield f"{indent}{key}: {round(value, 3) if isinstance(value, float) else value}"


def python_files(sources: list[str]) -> list[str]:
    """The files among the modules of these `module:name` options."""
    return [module for name in sources if (module := name.rpartition(":")[0]).endswith(".py")]
