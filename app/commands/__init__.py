"""The command line. Each command imports its heavy libraries only when it runs."""

import signal
import sys

import typer

from app import folders
from app.commands.bench import bench
from app.commands.convert import convert
from app.commands.doctor import doctor
from app.commands.engines import engines
from app.commands.looks import looks
from app.commands.models import models
from app.commands.train import frames, train
from app.commands.window import window
from app.console import console
from app.errors import UserError, explain
from app.log import log, start_log

cli = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
cli.callback(invoke_without_command=True)(window)
for command in (convert, looks, bench, doctor, train, frames):
    cli.command()(command)
cli.add_typer(models, name="models")
cli.add_typer(engines, name="engines")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a name that the terminal cannot spell is no fault
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    start_log()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    try:
        cli(prog_name="allaprima")
    except UserError as error:
        log.warning("%s", error)
        console.print(str(error))
        sys.exit(1)
    except Exception as error:  # noqa: BLE001 - the end of the program
        console.print(f"{explain(error, 'Allaprima')} See {folders.log_file()}.")
        sys.exit(1)
