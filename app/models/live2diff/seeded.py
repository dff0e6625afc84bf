"""Live2Diff with seeded weights, to time and test it with no download. It paints only noise."""

import math
import zlib
from collections.abc import Mapping
from typing import Any

import torch
from tokenizers.pre_tokenizers import ByteLevel
from torch import Tensor

from app.models.live2diff.motion import sinusoids

Configs = dict[str, dict[str, Any]]

BIT: dict[str, Any] = {"model_type": "bit", "layer_type": "bottleneck", "global_padding": "SAME"}
BIT |= {"embedding_dynamic_padding": True, "out_features": ["stage1", "stage2", "stage3"]}
VAE: dict[str, Any] = {
    "down_block_types": ["DownEncoderBlock2D"] * 4,
    "up_block_types": ["UpDecoderBlock2D"] * 4,
}
DPT: dict[str, Any] = {"model_type": "dpt", "is_hybrid": True, "reassemble_factors": [1, 1, 1, 0.5]}
FULL: Configs = {
    "unet": {"block_out_channels": [320, 640, 1280, 1280], "cross_attention_dim": 768},
    "taesd": {},
    "vae": VAE
    | {"block_out_channels": [128, 256, 512, 512], "layers_per_block": 2, "sample_size": 512},
    "text_encoder": {"hidden_size": 768, "intermediate_size": 3072, "num_attention_heads": 12},
    "depth": DPT
    | {"neck_hidden_sizes": [256, 512, 768, 768], "backbone_config": BIT | {"depths": [3, 4, 9]}},
}
NARROW: Configs = {
    "unet": {"block_out_channels": [32, 32, 64, 64], "cross_attention_dim": 48},
    "taesd": {"encoder_block_out_channels": [16] * 4, "decoder_block_out_channels": [16] * 4},
    "vae": VAE | {"block_out_channels": [8] * 4, "norm_num_groups": 4, "sample_size": 64},
    "text_encoder": {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 4}
    | {"num_attention_heads": 4, "vocab_size": 520, "bos_token_id": 0, "eos_token_id": 2},
    "depth": DPT
    | {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    | {
        "backbone_out_indices": [0, 0, 0, 1],
        "backbone_featmap_shape": [1, 32, 6, 6],
        "image_size": 96,
    }
    | {"neck_hidden_sizes": [16, 16, 16, 16], "fusion_hidden_size": 4}
    | {
        "backbone_config": BIT
        | {"depths": [1, 1, 1], "hidden_sizes": [16, 16, 32], "embedding_size": 8, "num_groups": 2}
    },
}
CONFIGS = {"full": FULL, "narrow": NARROW}


def vocabulary(*words: str) -> dict[str, int]:
    """CLIP's single bytes, so that any text can be spelt."""
    letters = sorted(ByteLevel.alphabet())
    tokens = *letters, *(f"{c}</w>" for c in letters), *words, "<|startoftext|>", "<|endoftext|>"
    return {token: index for index, token in enumerate(tokens)}


class Seeded(dict[str, Tensor]):
    """Makes each weight when it is asked for, scaled to keep the activations in fp16's range."""

    def __init__(self, shapes: Mapping[str, torch.Size]) -> None:
        self._shapes = shapes

    def __missing__(self, key: str) -> Tensor:
        shape, dice = self._shapes[key], torch.Generator().manual_seed(zlib.crc32(key.encode()))
        if key.endswith(".pe"):
            return sinusoids(shape[-1])
        even = torch.empty(shape).uniform_(-1, 1, generator=dice)
        if len(shape) > 1:
            return even.mul_(math.sqrt(3 / shape[1:].numel()))
        is_depth = key == "depth.head.head.4.bias"  # which must clear the last ReLU
        return 0.1 * even + key.endswith(".weight") + 5 * is_depth
