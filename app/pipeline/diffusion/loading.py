"""Loads Live2Diff onto a device."""

import torch

from app.errors import UserError
from app.models.live2diff.networks import build_networks
from app.models.live2diff.spec import Spec
from app.models.live2diff.weights import Weights
from app.pipeline.diffusion.budget import check_memory, seconds_a_frame
from app.pipeline.diffusion.framing import NATIVE
from app.pipeline.diffusion.stylizer import Live2DiffStylizer
from app.pipeline.setup import Setup

LARGEST_AREA = 1920 * 1088


def load_live2diff(spec: Spec, setup: Setup) -> Live2DiffStylizer:
    device, size = pick_device(setup.devices), setup.size or NATIVE
    if size.area > LARGEST_AREA:
        raise UserError(f"{size} is too large for Live2Diff. The limit is the area of 1920x1080.")
    networks = build_networks(spec, device)
    check_memory(networks, size, setup.steps, device)
    stylizer = Live2DiffStylizer(networks, Weights(spec, networks, device, setup.style), setup)
    notes = [] if setup.backend in ("auto", "torch") else ["Live2Diff runs on torch only."]
    if device.type != "cuda":
        seconds = max(seconds_a_frame(networks, size, setup.steps, device), 0.1)
        notes.append(
            f"Live2Diff is slow without an NVIDIA GPU: on the {device.type.upper()}, "
            f"expect {seconds:.{1 if seconds < 10 else 0}f} s a frame or more."
        )
    stylizer.note = " ".join(notes)
    return stylizer


def pick_device(asked: str) -> torch.device:
    there = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    there += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    name = {"auto": there[0], "cuda": "cuda:0"}.get(asked, asked)
    if name not in there:
        raise UserError(f'There is no device "{asked}". Choose one of {", ".join(there)}.')
    return torch.device(name)
