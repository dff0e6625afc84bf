"""allaprima looks"""

import json
from typing import Annotated

from typer import Option

from app.commands import options
from app.console import console
from app.models.live2diff.presets import PRESETS
from app.models.pocket.looks import LOOKS
from app.presets import Presets


def looks(
    presets: Annotated[bool, Option("--presets", help="List the presets instead.")] = False,
    as_json: options.Json = False,
) -> None:
    """List Pocket's looks, and the words that call them up."""
    rows = (
        [(name, prompt, ()) for name, prompt in _presets().items()]
        if presets
        else [(look.name, look.description, look.words[1:] + look.hints) for look in LOOKS]
    )
    if as_json:
        keys = "name", "description", "words"
        print(json.dumps([dict(zip(keys, row, strict=True)) for row in rows], indent=2))
        return
    for name, description, words in rows:
        print(f"{name:<12} {description}")
        if words:
            print(f"{'':<13}also: {', '.join(words)}")


def _presets() -> dict[str, str]:
    own = Presets()
    for problem in own.problems:
        console.print(problem)
    return PRESETS | {kept.preset.name: kept.preset.prompt for kept in own.kept}
