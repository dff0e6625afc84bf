"""allaprima bench"""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Option

from app.commands import options
from app.console import console
from app.errors import UserError
from app.media.sizes import Size
from app.pipeline.loading import load
from app.pipeline.setup import Setup

USUAL = Size(640, 360)
LARGEST = Size(1920, 1080)  # past this the baseline needs many gigabytes


@options.painting
def bench(
    asked: options.Asked,
    frames: Annotated[int, Option(min=1, max=100_000, help="How many frames to time.")] = 200,
    as_json: options.Json = False,
) -> None:
    """Time the painting of moving frames, beside a classic style network."""
    setup, controls = asked.setup(Setup(model="pocket", size=USUAL)), asked.controls()
    painted_size = setup.size or USUAL
    if painted_size.area > LARGEST.area:
        raise UserError(
            f"{painted_size} is too large to bench. The limit is the area of {LARGEST}."
        )
    options.check_prompts(controls, setup)
    from app.pipeline.benchmark import measure

    stylizer = load(setup)
    console.print(stylizer.note or f"Timing {stylizer.model} at {painted_size}…")
    result = measure(stylizer, controls, painted_size, frames)
    if as_json:
        print(json.dumps(asdict(result), indent=2))
        return
    print(
        f"{result.model} on {result.backend}, {result.size}, {result.threads} threads\n"
        f"  {result.fps:.1f} fps; {result.latency_ms:.1f} ms a frame, "
        f"{result.latency_p95_ms:.1f} ms at the 95th percentile\n"
        f"  {result.speedup:.1f} times the classic network's {result.baseline_fps:.2f} fps\n"
        f"  {result.peak_memory_mb:.0f} MB of memory at the peak"
    )
