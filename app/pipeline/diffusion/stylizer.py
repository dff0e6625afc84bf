"""Live2Diff as a stylizer: it matches each painting to its frame, and decides when to warm up."""

from collections import deque
from typing import NamedTuple

import cv2
import torch
from torch import Tensor

from app.arrays import Pixels
from app.errors import UserError
from app.media.frame import Frame
from app.media.sizes import size_of
from app.models.live2diff.networks import Networks
from app.models.live2diff.schedule import timesteps_for
from app.models.live2diff.style import Style
from app.models.live2diff.weights import Weights
from app.models.live2diff.window import WARM_UP
from app.pipeline.controls import Controls
from app.pipeline.diffusion.denoiser import seeded_noise
from app.pipeline.diffusion.framing import Framing
from app.pipeline.diffusion.prompter import Prompter
from app.pipeline.diffusion.stream import Stream
from app.pipeline.diffusion.watchers import Clock, Cuts, Settling, Stillness, glance
from app.pipeline.setup import Setup
from app.pipeline.stylizer import Stylizer

FADE = 0.1  # below this strength the timesteps have run out, and the source is mixed in
MOST_FAILURES = 3  # warm-ups in a row that are not finite


class Steering(NamedTuple):
    prompts: tuple[str, ...]
    blend: float
    timesteps: tuple[int, ...]
    seed: int
    style: Style


class Live2DiffStylizer(Stylizer):
    model, backend, default_strength = "Live2Diff", "torch", 0.5
    _framing: Framing
    _stream: Stream
    _warm: bool

    def __init__(self, networks: Networks, weights: Weights, setup: Setup) -> None:
        super().__init__(setup.size)
        self._networks, self._weights, self._setup = networks, weights, setup
        self._prompter = Prompter(networks)
        self._steering: Steering | None = None
        self._recent = deque[Tensor](maxlen=WARM_UP)
        # Frames yet to be returned, oldest first. None marks a result that belongs to no frame.
        self._owed = deque[Frame | None]()
        self.reset()

    def reset(self) -> None:
        self._cool()
        self._clock, self._cuts, self._settling = Clock(), Cuts(), Settling()
        self._stillness = Stillness(self._setup.steps)
        self._painting: Pixels | None = None
        self._failures = 0

    def restyle(self, style: Style) -> None:
        self._prompter.forget()
        self._weights.restyle(style)
        self._steering = None

    @torch.no_grad()
    def push(self, frame: Frame, controls: Controls) -> list[Frame]:
        source = self._framed(frame)
        done, small = self._fit(source), glance(source)
        self._clock.tick(frame.time)
        if self._cuts.see(small, self._clock.now) and self._warm:
            done += self._finish()
        self._controls = controls
        self._recent.append(self._framing.to_image(source, self._stream.denoiser.device))
        self._owed.append(Frame(source, frame.time))
        if not self._warm:
            return done + (self._warm_up() if len(self._recent) == WARM_UP else [])

        self._steer(wait=not self._setup.live)
        settled = self._settling.is_due(self._steering, self._clock.now)
        if (settled and controls.rewarm) or self._cuts.is_due():
            return self._warm_up()
        if self._stillness.can_skip(small) and controls.skip_still:
            return self._hand_back()
        return self._step()

    @torch.no_grad()
    def flush(self) -> list[Frame]:
        done = self._finish()
        self.reset()
        return done

    def _fit(self, source: Pixels) -> list[Frame]:
        """A frame of another size ends the stream before it."""
        size = size_of(source)
        framing = Framing(size, size) if self.size else Framing.native(size)
        done = self.flush() if self._recent and framing != self._framing else []
        self._framing = framing
        if not hasattr(self, "_stream") or self._stream.size != framing.canvas:
            vars(self).pop("_stream", None)  # its caches must go before new ones are made
            self._stream = Stream(self._networks, framing.canvas, self._setup.steps, self.backend)
            self._steering = None
        return done

    def _steer(self, *, wait: bool) -> None:
        controls, style = self._controls, self._weights.style
        prompts = controls.prompts()
        blend = controls.blend if prompts[1:] else 0
        timesteps = timesteps_for(self._strength(controls), self._setup.steps)
        wanted = Steering(prompts, blend, timesteps, controls.seed, style)
        if wanted == self._steering:
            return
        wait = wait or self._steering is None
        if found := self._prompter.embeddings(prompts, style.clip_skip, wait=wait):
            self._stream.denoiser.steer(found[0].lerp(found[-1], blend), timesteps)
            self._steering = wanted
            self._stillness.reset()

    def _warm_up(self) -> list[Frame]:
        """Start afresh from the last frames, which finishes every frame that is owed."""
        self._steer(wait=True)
        recent, owed = list(self._recent), [frame for frame in self._owed if frame]
        noise = seeded_noise(self._controls.seed, self._stream.denoiser.device)
        images = self._stream.warm_up(recent + recent[-1:] * (WARM_UP - len(recent)), noise)
        self._owed = deque(owed)
        if not all(image.isfinite().all() for image in images):
            return self._give_up()
        done = [
            f for x in images[len(recent) - len(owed) : len(recent)] for f in self._hand_back(x)
        ]
        self._owed.extend([None] * (self._setup.steps - 1))
        self._warm, self._failures = True, 0
        self._cuts.warmed()
        self._settling.warmed(self._steering)
        self._stillness.reset()
        return done

    def _give_up(self) -> list[Frame]:
        """Hold the last good picture over these frames, and try again with later ones."""
        self._failures += 1
        if self._painting is None or self._failures >= MOST_FAILURES:
            self.reset()
            raise UserError(
                "Live2Diff keeps giving numbers that are not finite. "
                "Lower the LoRA weights, or try another checkpoint."
            )
        done = [frame for _ in range(len(self._owed)) for frame in self._hand_back()]
        self._cool()
        return done

    def _step(self) -> list[Frame]:
        image = self._stream.step(self._recent[-1], self._controls)
        return self._hand_back(image) if image.isfinite().all() else self._warm_up()

    def _finish(self) -> list[Frame]:
        done = []
        while any(self._owed):
            self._owed.append(None)  # the last frame goes in again, to move the batch along
            done += self._step() if self._warm else self._warm_up()
        self._cool()
        return done

    def _cool(self) -> None:
        self._warm = False
        self._recent.clear()
        self._owed.clear()

    def _hand_back(self, image: Tensor | None = None) -> list[Frame]:
        """The oldest frame owed, painted as `image`, or else as the one before it."""
        if not (frame := self._owed.popleft()):
            return []
        if image is not None:
            self._painting = self._framing.to_pixels(image)
        assert self._painting is not None
        share = min(self._strength(self._controls) / FADE, 1)
        mixed = cv2.addWeighted(self._painting, share, frame.pixels, 1 - share, 0)
        return [Frame(mixed, frame.time, frame.pixels)]
