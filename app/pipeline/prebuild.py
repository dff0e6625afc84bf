"""Builds engines ahead of time, without loading the model here."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import torch

from app.errors import UserError
from app.media.sizes import Size
from app.models.pocket.graph import FloatInside, pocket_graph
from app.models.pocket.weights import WEIGHTS, load_pocket
from app.parallel.layout import candidates
from app.pipeline.devices import pick_devices
from app.pipeline.pocket.baked.sizes import working_size
from app.pipeline.setup import QUALITIES, USUAL_STEPS, Setup
from engines import Graph
from engines.build import Build
from engines.contract import EngineError
from engines.store import Key
from engines.targets import Target, onnx_target, tensorrt_target


def builds(setup: Setup, camera: Size) -> Iterator[Build]:
    """One for each device. It starts when it is asked for."""
    if setup.backend == "torch":
        raise UserError("torch has no engines to build. Choose tensorrt or onnxruntime.")
    if spec := setup.spec():
        spec.check()
    from app.models.live2diff.networks import build_networks
    from app.pipeline.diffusion.blueprint import Blueprint, store
    from app.pipeline.diffusion.fitting import fit
    from app.pipeline.diffusion.framing import framing_for
    from app.pipeline.split.share import Share

    device, *_ = devices = pick_devices(setup)
    target = _target(setup, device)
    if spec is None:
        recipe = partial(_pocket, working_size(setup.size or camera))
        key = Key.of(recipe()[0], hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:16], target)
        yield Build(store(), [key], recipe, WEIGHTS.stat().st_size)
        return

    size = setup.size or QUALITIES.get(setup.quality, QUALITIES["balanced"])
    steps = setup.steps or USUAL_STEPS
    if device.type == "cuda":
        fitted = fit(build_networks(spec, device), setup, device)
        size, steps = fitted.size, fitted.steps
    framing = framing_for(camera.at_most_hd(), setup.size, size.area)
    blueprint = Blueprint(spec, setup.style, framing.canvas, steps, target)
    for rank, device in enumerate(devices):
        if len(devices) > 1:
            layout = candidates(setup.split, framing.canvas, steps, len(devices), setup.overlap)[0]
            share = Share(layout, rank, setup.split_depth)
            blueprint = replace(blueprint, target=_target(setup, device), graphs=share)
        if graphs := blueprint.bare_graphs():
            yield blueprint.build(graphs)


def _target(setup: Setup, device: torch.device) -> Target:
    try:
        if setup.backend == "onnxruntime":
            return onnx_target()
        return tensorrt_target(device if device.type == "cuda" else None)
    except EngineError as error:
        raise UserError(f"Engines cannot be built, because {error}.") from error


def _pocket(size: Size) -> list[Graph]:
    network, _ = load_pocket(WEIGHTS)
    return [replace(pocket_graph(network, size), module=FloatInside(network).eval(), free_axes={})]
