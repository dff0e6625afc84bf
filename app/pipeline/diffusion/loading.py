"""Loads Live2Diff onto a device, and picks its backend."""

import torch

from app.errors import UserError
from app.models.live2diff.networks import build_networks
from app.models.live2diff.spec import Spec
from app.models.live2diff.weights import Weights
from app.pipeline.diffusion.fitting import fit
from app.pipeline.diffusion.rig import Rig
from app.pipeline.diffusion.stylizer import Live2DiffStylizer
from app.pipeline.setup import Setup
from engines.contract import EngineError
from engines.lanes import lane_for
from engines.targets import Target, onnx_target, tensorrt_target

LARGEST_AREA = 1920 * 1088


def load_live2diff(spec: Spec, setup: Setup) -> Live2DiffStylizer:
    device = pick_device(setup)
    if setup.size and setup.size.area > LARGEST_AREA:
        raise UserError(
            f"{setup.size} is too large for Live2Diff. The limit is the area of 1920x1080."
        )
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
    rig = Rig(spec, networks, weights, fitted, lane_for(device), target, setup, " ".join(notes))
    return Live2DiffStylizer(rig)


def pick_device(setup: Setup) -> torch.device:
    there = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    there += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    best = "cpu" if setup.backend == "onnxruntime" else there[0]
    name = {"auto": best, "cuda": "cuda:0"}.get(setup.devices, setup.devices)
    if name not in there:
        raise UserError(f'There is no device "{setup.devices}". Choose one of {", ".join(there)}.')
    return torch.device(name)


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
