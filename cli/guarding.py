"""`check` and `sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import Force, Json, OutFolder, Public, Scheduler, Workers, command_line, progress, report

app = typer.Typer()


@app.command()
def check(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Your baseline; by default Passerby's.")] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run only this check. Repeat it.")] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the baseline here, with what is measured now.")
    ] = None,
    public: Public = None,
    workers: Workers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Measure recorded results again, and exit with status 1 if one has drifted."""
    from passerby.experiments.checks import Baseline

    baseline, names = Baseline(file, public=public), only or []
    with progress("Checking") as show:
        if record:
            findings = baseline.record(record, *names, force=force, workers=workers, progress=show)
        else:
            findings = baseline.check(*names, workers=workers, progress=show)
    if as_json:
        report(findings.summary(), as_json)
    else:
        typer.echo(f"{findings}\nrecorded in {record}" if record else findings)
    raise typer.Exit(1 if findings.drifted else 0)


@app.command()
def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="YAML with a study, settings, a grid and seeds.")],
    out: OutFolder,
    public: Public = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Run a grid of settings by seeds, into DIR/results.csv and DIR/report.html. It resumes after a kill."""
    from passerby.experiments.sweeps import Sweep
    from passerby.report.sweeps import write_sweep

    grid = Sweep(file, public=public)
    with progress("Sweeping") as show:
        table, findings = write_sweep(
            grid, out, workers=workers, scheduler=scheduler, command=command_line(), force=force, progress=show
        )
    counts = {"rows": len(table), "failed": table["error"].count()}
    report({"findings": findings, **counts, "table": out / "results.csv", "report": out / "report.html"}, as_json)
