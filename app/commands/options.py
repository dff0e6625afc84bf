"""The options that say what paints and how, which several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from app.errors import UserError
from app.media.sizes import parse_size
from app.models.live2diff.style import Style, parse_lora
from app.models.pocket.prompts import looks_in, unknown_prompt
from app.parallel.layout import SPLITS
from app.pipeline.controls import Controls
from app.pipeline.setup import BACKENDS, MODELS, QUALITIES, Setup
from app.presets import find_preset

Json = Annotated[bool, Option("--json", help="Print JSON.")]
RandomWeights = Annotated[
    bool, Option("--random-weights", help="A full-size Live2Diff with seeded weights.")
]


def _option(help: str, metavar: str | None = None) -> Any:
    return Option(help=help, metavar=metavar, show_default=False)


@dataclass(frozen=True)
class Asked:
    """None means that the option was not given."""

    prompt: Annotated[str | None, _option('The look, such as "a watercolour sketch".')] = None
    second_prompt: Annotated[str | None, _option("Another look to blend in.")] = None
    preset: Annotated[str | None, _option("Start from a preset.", "NAME|FILE")] = None
    blend: Annotated[float | None, _option("The share of the second prompt.", "0..1")] = None
    strength: Annotated[float | None, _option("0 is the source picture.", "0..1")] = None
    size: Annotated[str | None, _option("Trim and scale the picture to this.", "WxH")] = None
    model: Annotated[str | None, _option("What paints.", "|".join([*MODELS, "FOLDER"]))] = None
    backend: Annotated[str | None, _option("What runs it.", "|".join(BACKENDS))] = None
    devices: Annotated[str | None, _option("Where Live2Diff runs.", "cuda:0,cuda:1|mps|cpu")] = None
    split: Annotated[str | None, _option("How devices share it.", "|".join(SPLITS[:7]))] = None
    overlap: Annotated[int | None, _option("Of row, col and alternate strips.", "PIXELS")] = None
    split_depth: Annotated[bool | None, _option("Share MiDaS's transformer too.")] = None
    steps: Annotated[int | None, _option("Denoising steps; 2 is usual.", "1..4")] = None
    quality: Annotated[str | None, _option("Live2Diff's painting size.", "|".join(QUALITIES))] = (
        None
    )
    memory: Annotated[float | None, _option("The most that Live2Diff may take.", "GB")] = None
    fps_cap: Annotated[int | None, _option("Paint no faster than this, live.", "FPS")] = None
    compile: Annotated[bool | None, _option("Try torch.compile. It takes minutes.")] = None
    seed: Annotated[int | None, _option("The same seed gives the same noise.", "N")] = None
    checkpoint: Annotated[Path | None, _option("A Stable Diffusion 1.5 checkpoint.", "FILE")] = None
    lora: Annotated[list[str] | None, _option("A LoRA. Repeat for more.", "FILE[:WEIGHT]")] = None
    ignore_alpha: Annotated[bool | None, _option("Scale LoRAs as the original does.")] = None
    template: Annotated[str | None, _option("Words around the prompt, which is {}.")] = None
    clip_skip: Annotated[int | None, _option("Text layers left out; 1 is usual.", "N")] = None
    rewarm: Annotated[bool | None, _option("Warm up again after a change settles.")] = None
    skip_still: Annotated[bool | None, _option("Do not repaint while nothing moves.")] = None
    depth_every: Annotated[int | None, _option("Find depth every Nth frame.", "N")] = None
    smooth_depth: Annotated[bool | None, _option("Steady the depth map's range.")] = None
    full_vae: Annotated[bool | None, _option("Finer and much slower than TAESD.")] = None

    def controls(self, usual: Controls | None = None) -> Controls:
        """A new prompt starts without the usual second one."""
        changes = self._given(Controls)
        usual = usual or Controls()
        if self.preset is not None:
            usual = find_preset(self.preset).controls(usual)
        cleared: dict[str, Any] = {"second_prompt": ""} if "prompt" in changes else {}
        return replace(usual, **cleared | changes)

    def setup(self, usual: Setup | None = None) -> Setup:
        usual, changes, style = usual or Setup(), self._given(Setup), self._given(Style)
        if self.preset is not None:
            preset = find_preset(self.preset)
            if not (self.lora or self.checkpoint) and (lack := preset.lack()):
                raise UserError(lack)
            usual = preset.setup(usual)
        if self.size is not None:
            changes["size"] = parse_size(self.size)
        if self.lora:
            style["loras"] = tuple(map(parse_lora, self.lora))
        setup = replace(usual, style=replace(usual.style, **style), **changes)
        if (self.lora or self.checkpoint) and setup.spec() is None:
            raise UserError("Checkpoints and LoRAs are for Live2Diff. Add --model live2diff.")
        return setup

    def _given(self, kind: Any) -> dict[str, Any]:
        return given(**{field.name: getattr(self, field.name, None) for field in fields(kind)})


def painting(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command all of these options, which reach it as its argument `asked`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "asked"]
    shared = inspect.signature(Asked).parameters

    def wrapper(**values: Any) -> None:
        asked = Asked(**{name: values.pop(name) for name in shared})
        command(asked=asked, **values)

    parameters = [*own, *shared.values()]
    wrapper.__name__, wrapper.__doc__ = command.__name__, command.__doc__
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(wrapper)["__signature__"] = inspect.Signature(parameters)
    return wrapper


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def check_prompts(controls: Controls, setup: Setup) -> None:
    """Live2Diff paints anything, but Pocket has to be told one of its looks."""
    if setup.spec() is None:
        for prompt in (controls.prompt, controls.second_prompt.strip() or controls.prompt):
            if not looks_in(prompt):
                raise UserError(unknown_prompt(prompt))
