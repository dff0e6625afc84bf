"""The command line. Each command imports its heavy libraries only when it runs."""

import sys

import typer

from app.commands.bench import bench
from app.commands.convert import convert
from app.commands.doctor import doctor
from app.commands.engines import engines
from app.commands.looks import looks
from app.commands.models import models
from app.commands.window import window
from app.console import console
from app.errors import UserError

cli = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
cli.callback(invoke_without_command=True)(window)
for command in (convert, looks, bench, doctor):
    cli.command()(command)
cli.add_typer(models, name="models")
cli.add_typer(engines, name="engines")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a name that the terminal cannot spell is no fault
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="allaprima")
    except UserError as error:
        console.print(str(error))
        sys.exit(1)
