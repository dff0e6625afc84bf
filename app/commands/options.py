"""Options that several commands share. None means that the option was not given."""

from typing import Annotated, Any

from typer import Option

from app.errors import UserError
from app.media.sizes import Size, parse_size
from app.models.pocket.prompts import looks_in, unknown_prompt
from app.pipeline.controls import Controls
from app.pipeline.loading import BACKENDS, MODELS, check_choice

Model = Annotated[str, Option("--model", metavar="|".join(MODELS), help="What paints.")]
Backend = Annotated[str, Option("--backend", metavar="|".join(BACKENDS), help="What runs it.")]
Prompt = Annotated[str | None, Option(help='The look, such as "a watercolour sketch".')]
SecondPrompt = Annotated[str | None, Option(help="Another look to blend in.")]
Blend = Annotated[float | None, Option(metavar="0..1", help="The share of the second prompt.")]
Strength = Annotated[float | None, Option(metavar="0..1", help="0 is the source picture.")]
SizeText = Annotated[
    str | None, Option("--size", metavar="WxH", help="Trim and scale the picture to this size.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def check_loadable(model: str, backend: str, size: str | None) -> Size | None:
    """Refuse a mistake before the slow loading begins. Returns the size."""
    check_choice("model", model, MODELS)
    check_choice("backend", backend, BACKENDS)
    return None if size is None else parse_size(size)


def check_prompts(controls: Controls) -> None:
    for prompt in (controls.prompt, controls.second_prompt.strip() or controls.prompt):
        if not looks_in(prompt):
            raise UserError(unknown_prompt(prompt))
