"""allaprima looks"""

import json
from typing import Annotated

from typer import Option

from app.commands import options
from app.models.live2diff.presets import PRESETS
from app.models.pocket.looks import LOOKS


def looks(
    presets: Annotated[bool, Option("--presets", help="List Live2Diff's presets instead.")] = False,
    as_json: options.Json = False,
) -> None:
    """List Pocket's looks, and the words that call them up."""
    rows = (
        [(name, prompt, ()) for name, prompt in PRESETS.items()]
        if presets
        else [(look.name, look.description, look.words[1:] + look.hints) for look in LOOKS]
    )
    if as_json:
        keys = "name", "description", "words"
        print(json.dumps([dict(zip(keys, row, strict=True)) for row in rows], indent=2))
        return
    for name, description, words in rows:
        print(f"{name:<13}{description}")
        if words:
            print(f"{'':<13}also: {', '.join(words)}")
