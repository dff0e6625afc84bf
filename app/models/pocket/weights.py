"""Pocket's weights on disk. Painting and training both go through here."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from app.errors import UserError
from app.files import replacing
from app.models.pocket.network import Pocket

FORMAT = "allaprima-pocket"
VERSION = 1


def save_pocket(network: Pocket, looks: list[str], path: Path) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    metadata = {"format": FORMAT, "version": str(VERSION), "looks": json.dumps(looks)}
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, metadata))


def load_pocket(path: Path) -> tuple[Pocket, list[str]]:
    """The network, and the names of its looks in the order that it mixes them."""
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise UserError(
            f"Pocket's weights in {path} cannot be read ({error}). Reinstall Allaprima."
        ) from error
    if (metadata.get("format"), metadata.get("version")) != (FORMAT, str(VERSION)):
        raise UserError(
            f"{path} does not hold Pocket weights of version {VERSION}. Reinstall Allaprima."
        )
    looks = json.loads(metadata["looks"])
    network = Pocket(len(looks))
    network.load_state_dict(tensors)
    return network.eval(), looks
