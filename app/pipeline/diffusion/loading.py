"""Loads Live2Diff onto a device, and picks its backend."""

import torch

from app.models.live2diff.networks import build_networks
from app.models.live2diff.spec import Spec
from app.models.live2diff.weights import Weights
from app.pipeline.devices import pick_devices
from app.pipeline.diffusion.fitting import fit
from app.pipeline.diffusion.rig import Rig
from app.pipeline.diffusion.stylizer import Live2DiffStylizer
from app.pipeline.setup import Setup
from engines.contract import EngineError
from engines.lanes import lane_for
from engines.targets import Target, onnx_target, tensorrt_target


def load_live2diff(spec: Spec, setup: Setup) -> Live2DiffStylizer:
    return Live2DiffStylizer(load_rig(spec, setup, pick_devices(setup)[0]))


def load_rig(spec: Spec, setup: Setup, device: torch.device) -> Rig:
    networks = build_networks(spec, device)
    fitted = fit(networks, setup, device)
    if device.type != "mps":
        networks.use_channels_last()
    weights = Weights(spec, networks, device, setup.style)
    target, notes = None, []
    try:
        target = pick_target(setup, device)
    except EngineError as error:
        notes.append(f"Painting on torch, because {error}.")
    if device.type != "cuda":
        seconds = max(1 / fitted.rates["auto"], 0.1)
        notes.append(
            f"Live2Diff is slow without an NVIDIA GPU: on the {device.type.upper()}, "
            f"expect {seconds:.{1 if seconds < 10 else 0}f} s a frame or more."
        )
    return Rig(spec, networks, weights, fitted, lane_for(device), target, setup, " ".join(notes))


def pick_target(setup: Setup, device: torch.device) -> Target | None:
    """None is torch. Unasked, engines are built only where nobody has to wait for them."""
    if setup.backend == "onnxruntime":
        if device.type != "cpu":
            raise EngineError("ONNX Runtime runs only on the CPU here")
        return onnx_target()
    if setup.backend == "tensorrt" and device.type != "cuda":
        raise EngineError("TensorRT needs an NVIDIA GPU")
    unasked = setup.backend == "auto" and setup.live and device.type == "cuda"
    return tensorrt_target(device) if unasked or setup.backend == "tensorrt" else None
