"""allaprima bench"""

import json
from contextlib import closing
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from app.commands import options
from app.commands.activity import Activity
from app.console import console
from app.errors import UserError
from app.media.frame import Frame
from app.media.sizes import Size, fill
from app.pipeline.controls import Controls
from app.pipeline.loading import load
from app.pipeline.setup import QUALITIES, Setup

LARGEST = Size(1920, 1080)  # past this the baselines need many gigabytes
MOST_SCORED = 600  # frames, which are all held in memory


@options.expanded
def bench(
    asked: options.Asked,
    frames: Annotated[
        int | None, Option(min=1, max=100_000, help="How many frames to time.")
    ] = None,
    profile: Annotated[bool, Option("--profile", help="Time Live2Diff's stages too.")] = False,
    sweep: Annotated[
        bool, Option("--sweep", help="Time each quality at 1, 2 and 4 steps.")
    ] = False,
    random_weights: options.RandomWeights = False,
    as_json: options.Json = False,
) -> None:
    """Time the painting of moving frames, beside a baseline in the same run."""
    if (clip := asked.quality) and clip.strip().lower() not in ("auto", *QUALITIES):
        found = _steadiness(Path(clip), replace(asked, quality=None), frames, random_weights)
        lines = (f"{name.replace('_', ' '):26}{value}" for name, value in found.items())
        print(json.dumps(found, indent=2) if as_json else "\n".join(lines))
        return
    setup, controls = asked.setup(Setup(random_weights=random_weights)), asked.controls()
    if setup.size and setup.size.area > LARGEST.area:
        raise UserError(f"{setup.size} is too large to bench. The limit is the area of {LARGEST}.")
    options.check_prompts(controls, setup)
    if setup.spec() is None and (profile or sweep):
        raise UserError("--profile and --sweep are for Live2Diff. Add --model live2diff.")
    if profile and len(setup.device_names()) > 1:
        raise UserError("--profile is for one device.")
    sizes = [setup.size] if setup.size else QUALITIES.values()
    counts = [setup.steps] if setup.steps else [1, 2, 4]
    setups = (
        [replace(setup, size=size, steps=n) for size in sizes for n in counts] if sweep else [setup]
    )
    results = [_measure(each, controls, frames, profile) for each in setups]
    print(
        json.dumps(results if sweep else results[0], indent=2)
        if as_json
        else "\n".join(map(_described, results))
    )


def _steadiness(
    clip: Path, asked: options.Asked, count: int | None, random_weights: bool
) -> dict[str, Any]:
    from app.media.reader import Reader

    setup, controls = asked.setup(Setup(random_weights=random_weights)), asked.controls()
    options.check_prompts(controls, setup)
    if (count := count or 120) > MOST_SCORED:
        raise UserError(f"That is too many frames to score. The limit is {MOST_SCORED}.")
    with Reader(clip) as reader:
        frames = [
            Frame(fill(frame.pixels, setup.size or frame.size.at_most_hd()), frame.time)
            for frame in islice(reader.frames(), count)
        ]
    from app.pipeline.steadiness import measure

    with closing(load(setup)) as stylizer:
        console.print(f"Painting {len(frames)} frames as a stream, and then each alone…")
        about = {"model": stylizer.model, "size": str(frames[0].size), "frames": len(frames)}
        return about | measure(stylizer, controls, frames)


def _measure(setup: Setup, controls: Controls, frames: int | None, profile: bool) -> dict[str, Any]:
    from app.pipeline import benchmark

    usual = QUALITIES.get(setup.quality, Size(512, 512)) if setup.spec() else Size(640, 360)
    size = setup.size or usual
    if setup.spec() and len(setup.device_names()) > 1:
        from app.pipeline.split import benchmark as shared

        frames = frames or (16 if "cpu" in setup.devices else 200)
        return shared.measure(setup, controls, size, frames, Activity())
    with closing(load(replace(setup, size=size))) as stylizer:
        console.print(f"Timing {stylizer.model} at {size}… {(note := stylizer.note)}".strip())
        if setup.spec() is None:
            return asdict(benchmark.measure(stylizer, controls, size, frames or 200))
        from app.pipeline.diffusion.benchmark import measure
        from app.pipeline.diffusion.stylizer import Live2DiffStylizer

        assert isinstance(stylizer, Live2DiffStylizer)
        stylizer.report = Activity()
        frames = frames or (200 if stylizer.rig.lane.device.type == "cuda" else 16)
        result = measure(stylizer, controls, size, frames, profile=profile)
        if result.note != note:
            console.print(result.note)
        return asdict(result)


def _described(r: dict[str, Any]) -> str:
    if "splits" in r:
        return _described_splits(r)
    baseline = "baseline" if "steps" in r else "classic network"
    lines = [
        f"{r['model']} on {r['backend']}, {r['size']}, {r['threads']} threads",
        f"{r['fps']:.2f} fps, {r['speedup']:.2f} times the {baseline}'s {r['baseline_fps']:.2f}",
        f"{r['latency_ms']:.1f} ms of delay, {r['latency_p95_ms']:.1f} ms at the 95th percentile",
        f"{r['peak_memory_mb']:.0f} MB of memory at the peak",
    ]
    if "steps" in r:
        lines += [f"{r['steps']}-step on {r['device']}: {r['gflop']} GFLOP, {r['tflops']} TFLOP/s"]
        lines += [f"cached attention {r['attention_speedup']} times the baseline's"]
        for stage, ms in (r["stages_ms"] or {}).items():
            lines += [f"{ms:9.2f} ms  {stage}"]
            slowest = list(r["layers_ms"].get(stage, {}).items())[:10]
            lines += [f"{ms:13.3f} ms  {layer[:80]}" for layer, ms in slowest]
    return "\n  ".join(lines)


def _described_splits(r: dict[str, Any]) -> str:
    lines = [
        f"{r['model']} on {', '.join(r['devices'])}, {r['size']}, {r['steps']}-step",
        f"{'one device':16}{r['baseline_fps']:7.2f} fps",
    ]
    for s in r["splits"]:
        picture = f"{s['psnr_db']} dB" if s["psnr_db"] else "the same"
        lines.append(
            f"{s['split']:16}{s['fps']:7.2f} fps{s['speedup']:6.2f} times{picture:>10}"
            f"{s['bytes_per_frame'] / 1e6:9.2f} MB a frame{s['latency_ms']:8.0f} ms of delay"
        )
    return "\n  ".join(lines)
