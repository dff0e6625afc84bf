"""Images in and images out, at one size: depth, encode, denoise, decode."""

import torch
from torch import Tensor

from app import folders
from app.media.sizes import Size
from app.models.live2diff.graphs import decoder_graph, depth_graph, encoder_graph, unet_graph
from app.models.live2diff.networks import Networks
from app.pipeline.controls import Controls
from app.pipeline.diffusion.denoiser import Denoiser, Noise
from app.pipeline.diffusion.depth import Depth
from engines import Engine, Graph, open_engine


class Stream:
    """Images are [1, 3, H, W] in [-1, 1]. Those returned are not clamped, and may hold NaN."""

    def __init__(self, networks: Networks, size: Size, steps: int, backend: str) -> None:
        def engine(graph: Graph) -> Engine:
            return open_engine(graph, backend, folders.engine_cache())

        self.size = size
        self._depth = Depth(engine(depth_graph(networks.depth, size)))
        self._encoder = engine(encoder_graph(networks.vae, size))
        self._decoder = engine(decoder_graph(networks.vae, size))
        self.denoiser = Denoiser(networks.unet, engine(unet_graph(networks.unet, size, steps)))

    def warm_up(self, images: list[Tensor], noise: Noise) -> list[Tensor]:
        encoded = map(self._encode, images, self._depth.warm_up(images))
        latents, depths = map(torch.cat, zip(*encoded, strict=True))
        return [self._decode(x) for x in self.denoiser.warm_up(latents, depths, noise).split(1)]

    def step(self, image: Tensor, controls: Controls) -> Tensor:
        depth = self._depth.step(image, every=controls.depth_every, smooth=controls.smooth_depth)
        return self._decode(self.denoiser.step(*self._encode(image, depth)))

    def _encode(self, image: Tensor, depth: Tensor) -> tuple[Tensor, Tensor]:
        latents = self._encoder(images=torch.cat([image, depth]))["latents"]
        latent, depth_latent = latents.to(torch.float32, copy=True).split(1)
        return latent, depth_latent

    def _decode(self, latent: Tensor) -> Tensor:
        return self._decoder(latents=latent)["images"].to(torch.float32, copy=True)
