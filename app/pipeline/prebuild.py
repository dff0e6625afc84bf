"""Builds engines ahead of time, without loading the model here."""

import hashlib
from dataclasses import replace
from functools import partial

import torch

from app import folders
from app.errors import UserError
from app.media.sizes import Size
from app.models.pocket.graph import FloatInside, pocket_graph
from app.models.pocket.weights import load_pocket
from app.pipeline.easel import WEIGHTS, working_size
from app.pipeline.pocket import AREA
from app.pipeline.setup import QUALITIES, Setup
from engines import Graph
from engines.build import Build
from engines.contract import EngineError
from engines.store import Key, Store
from engines.targets import Target, onnx_target, tensorrt_target


def start_build(setup: Setup, camera: Size) -> Build:
    if setup.backend == "torch":
        raise UserError("torch has no engines to build. Choose tensorrt or onnxruntime.")
    if spec := setup.spec():
        spec.check()
    from app.models.live2diff.networks import build_networks
    from app.pipeline.diffusion.blueprint import Blueprint
    from app.pipeline.diffusion.fitting import USUAL_STEPS, fit
    from app.pipeline.diffusion.framing import framing_for
    from app.pipeline.diffusion.loading import pick_device

    device = pick_device(setup)
    target = _target(setup, device)
    if spec is None:
        recipe = partial(_pocket, working_size(setup.size or camera, AREA))
        key = Key.of(recipe()[0], hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:16], target)
        return Build(Store(folders.built_engines()), [key], recipe, WEIGHTS.stat().st_size)

    size = setup.size or QUALITIES.get(setup.quality, QUALITIES["balanced"])
    steps = setup.steps or USUAL_STEPS
    if device.type == "cuda":
        fitted = fit(build_networks(spec, device), setup, device)
        size, steps = fitted.size, fitted.steps
    framing = framing_for(camera.at_most_hd(), setup.size, size.area)
    blueprint = Blueprint(spec, setup.style, framing.canvas, steps, target)
    return blueprint.build(blueprint.bare_graphs())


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
