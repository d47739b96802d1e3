"""The `passerby` command. Each command imports what it needs when it runs, so that help answers at once."""

import sys
import warnings
from typing import Annotated

import typer

from passerby.cli import (
    behaviours,
    data,
    encounters,
    forecasts,
    guarding,
    policies,
    relations,
    scenario,
    simulation,
    traffic,
    view,
)
from passerby.cli.common import HELD, group
from passerby.core.garbage import collect_garbage_rarely

app = group("Simulate what a patrolling robot sees of people, and learn from it or from real recordings.")
app.command()(simulation.demo)
app.command()(simulation.simulate)
app.command()(simulation.observe)
app.command()(view.view)
app.add_typer(data.app)
app.add_typer(relations.app)
app.command()(encounters.compare)
app.add_typer(guarding.app)
app.add_typer(scenario.app, name="scenario")
app.add_typer(behaviours.app, name="behaviours")
app.add_typer(forecasts.app, name="forecasts")
app.add_typer(traffic.app, name="traffic")
app.add_typer(encounters.app, name="encounters")
app.add_typer(policies.app, name="policies")


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context, show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    context.with_resource(HELD)
    if show_version:
        from importlib.metadata import version

        typer.echo(version("passerby"))


def main() -> None:
    """Run a command. Bad input exits with status 2 and a message."""
    collect_garbage_rarely()
    # joblib says this when it replaces a worker that has grown by 300 MB. No job is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    try:
        app(prog_name="passerby")
    except (ValueError, OSError) as error:
        from passerby.core.errors import InputError

        if not isinstance(error, InputError | OSError):
            raise
        typer.echo(f"passerby: {error}", err=True)
        sys.exit(2)
