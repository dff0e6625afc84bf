"""Everything that is chosen before a model loads. Importing this does not import torch."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from app.errors import UserError
from app.media.sizes import Size
from app.models.live2diff.spec import Spec, published
from app.models.live2diff.style import Style

MODELS = ("auto", "pocket", "live2diff")
BACKENDS = ("auto", "onnxruntime", "torch")
MOST_STEPS = 4


@dataclass(frozen=True, kw_only=True)
class Setup:
    model: str = "auto"
    """One of MODELS, or a folder that holds a Live2Diff."""
    backend: str = "auto"
    devices: str = "auto"
    size: Size | None = None
    steps: int = 2
    full_vae: bool = False
    style: Style = field(default_factory=Style)
    live: bool = False
    """Paint on with the old prompt while a new one is encoded, at the cost of repeatability."""

    def __post_init__(self) -> None:
        for name in ("backend", "devices", *["model"] * (self.model.lower() in MODELS)):
            object.__setattr__(self, name, getattr(self, name).strip().lower())
        if self.backend not in BACKENDS:
            raise UserError(
                f'There is no backend "{self.backend}". Choose from {", ".join(BACKENDS)}.'
            )
        if not 1 <= self.steps <= MOST_STEPS:
            raise UserError(f"The steps must be from 1 to {MOST_STEPS}, not {self.steps}.")

    def spec(self) -> Spec | None:
        """The Live2Diff that is meant, downloaded or not. None means Pocket."""
        if self.model == "pocket":
            return None
        if self.model in MODELS:
            spec = published().needing(full_vae=self.full_vae)
            if self.model == "auto" and not (all(r.find() for r in spec.remotes()) and has_cuda()):
                return None
            return spec
        from app.models.live2diff.folder import spec_in

        if not self.model or not (folder := Path(self.model).expanduser()).is_dir():
            raise UserError(
                f'There is no model "{self.model}". Choose from {", ".join(MODELS)}, or a folder.'
            )
        return spec_in(folder).needing(full_vae=self.full_vae)

    def loads_like(self, other: "Setup") -> bool:
        """Whether a change of style is all that it takes to go from one to the other."""
        return replace(self, style=other.style) == other


def has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()
