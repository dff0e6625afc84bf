"""The model specification: where each of Live2Diff's components comes from, and in what type."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from app import folders
from app.errors import UserError
from app.models.hub import Remote
from app.paths import is_file

SHRINK = 8
"""Pixels to a latent, along each side."""
MULTIPLE = 64
"""The UNet halves a latent three times, so a picture's sides are multiples of this."""

Choices = tuple[str, ...]
"""One file that is needed, by the names that it may have. The first that exists is used."""


@dataclass(frozen=True)
class Component:
    repo: str
    licence: str
    files: tuple[Choices, ...]
    subfolder: str = ""
    revision: str = "main"
    folder: Path | None = None
    """Set if the files are here, not on the hub."""
    dtype: str = "auto"
    plan: dict[str, str] = field(default_factory=dict)
    """How its layers may be shared among devices: see app/parallel/vit.py."""


def _weights(stem: str, pickled: str) -> Choices:
    return f"{stem}.fp16.safetensors", f"{stem}.safetensors", f"{pickled}.bin"


SD15, RAIL = "stable-diffusion-v1-5/stable-diffusion-v1-5", "CreativeML OpenRAIL-M"
DIFFUSERS = ("config.json",), _weights("diffusion_pytorch_model", "diffusion_pytorch_model")
TRANSFORMERS = ("config.json",), _weights("model", "pytorch_model")
MIDAS_PLAN = {
    "dpt.embeddings": "tokens",
    "dpt.embeddings.projection": "patches",
    "dpt*.layernorm*": "norm",
    "*.attention.attention": "attention",
    "*.attention.query": "widen",
    "*.attention.key": "widen",
    "*.attention.value": "widen",
    "*.intermediate.dense": "widen",
    "*.output.dense": "narrow",
    "neck": "reader",
}
PUBLISHED = {
    "unet": Component(SD15, RAIL, DIFFUSERS, "unet"),
    "text_encoder": Component(SD15, RAIL, TRANSFORMERS, "text_encoder"),
    "tokenizer": Component(SD15, RAIL, (("vocab.json",), ("merges.txt",)), "tokenizer"),
    "vae": Component(SD15, RAIL, DIFFUSERS, "vae"),
    "motion": Component(
        "Leoxing/Live2Diff",
        "Apache-2.0",
        (("live2diff.ckpt", "live2diff.safetensors"),),
        revision="0e6801b3e805e37a6e27f99aa9e8ee6574d748c6",
    ),
    "lcm_lora": Component(
        "latent-consistency/lcm-lora-sdv1-5",
        "OpenRAIL++-M",
        (("pytorch_lora_weights.safetensors",),),
    ),
    "taesd": Component("madebyollin/taesd", "MIT", DIFFUSERS),
    "depth": Component("Intel/dpt-hybrid-midas", "Apache-2.0", TRANSFORMERS, plan=MIDAS_PLAN),
}


@dataclass(frozen=True)
class Spec:
    name: str
    """As `--model` takes it."""
    components: dict[str, Component]
    cache: Path
    seeded: str = ""
    """If set, the width of a model that has seeded weights and no files: "full" or "narrow"."""

    @property
    def autoencoder(self) -> str:
        """The component that `needing` kept."""
        return "vae" if "vae" in self.components else "taesd"

    def needing(self, *, full_vae: bool) -> "Spec":
        """Without the autoencoder that will not be used."""
        unused = "taesd" if full_vae else "vae"
        return replace(self, components={k: v for k, v in self.components.items() if k != unused})

    @property
    def title(self) -> str:
        return "Live2Diff" if "unet" in self.components else "The depth brush"

    def only(self, name: str) -> "Spec":
        return replace(self, components={name: self.components[name]})

    def remotes(self) -> list[Remote]:
        """The files that come from the hub."""
        return [
            self._remote(component, choices)
            for component in self.components.values()
            for choices in component.files
            if component.folder is None
        ]

    def missing(self) -> list[Remote]:
        return [remote for remote in self.remotes() if remote.find() is None]

    def licences(self) -> dict[str, str]:
        return {c.repo: c.licence for c in self.components.values() if c.folder is None}

    def files(self, name: str) -> list[Path]:
        """A component's files on this computer, in the order that it lists them."""
        return [
            self._file(self.components[name], choices) for choices in self.components[name].files
        ]

    def check(self) -> None:
        for name in self.components:
            self.files(name)

    def _file(self, component: Component, choices: Choices) -> Path:
        if folder := component.folder:
            if found := next((folder / n for n in choices if is_file(folder / n)), None):
                return found
            raise UserError(f"The model lacks a file: {folder} has no {' or '.join(choices)}.")
        if found := self._remote(component, choices).find():
            return found
        flags = " --full-vae" * ("vae" in self.components) + " --depth" * (
            len(self.components) == 1
        )
        command = f"allaprima models download {self.name}{flags}"
        raise NotDownloaded(f'{component.repo} is not downloaded yet. Run "{command}".', self)

    def _remote(self, component: Component, choices: Choices) -> Remote:
        paths = tuple(f"{component.subfolder}/{name}".lstrip("/") for name in choices)
        return Remote(component.repo, component.revision, paths, self.cache)


class NotDownloaded(UserError):
    def __init__(self, message: str, spec: Spec) -> None:
        super().__init__(message)
        self.spec = spec


def published() -> Spec:
    return Spec("live2diff", PUBLISHED, folders.models())


def seeded_spec(width: str) -> Spec:
    fileless = {name: replace(component, files=()) for name, component in PUBLISHED.items()}
    return Spec(f"the {width} seeded model", fileless, folders.models(), width)


def place_in(folder: Path, name: str) -> Path:
    """Where a model folder keeps a component."""
    return folder if name == "motion" else folder / name
