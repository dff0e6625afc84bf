"""allaprima looks"""

import json

from app.commands import options
from app.models.pocket.looks import LOOKS


def looks(as_json: options.Json = False) -> None:
    """List Pocket's looks, and the words that call them up."""
    if as_json:
        listed = [
            {"name": look.name, "description": look.description, "words": look.words + look.hints}
            for look in LOOKS
        ]
        print(json.dumps(listed, indent=2))
        return
    for look in LOOKS:
        print(f"{look.name:<13}{look.description}\n{'':<13}also: {', '.join(look.words[1:])}")
