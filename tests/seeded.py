"""Pseudo-random weights, by the rule that the reference recordings were made with."""

import zlib

import numpy as np
import torch

GAINS = {"flow_conv_in.": 1.6, "encoder.layers.0.weight": 4, "decoder.layers.18.weight": 0.5}


def seeded(key, shape, salt=""):
    u = 2 * np.random.RandomState(zlib.crc32((salt + key).encode())).random_sample(tuple(shape)) - 1
    if len(shape) >= 2:
        gain = next((gain for start, gain in GAINS.items() if key.startswith(start)), 1)
        u *= gain * np.sqrt(3 / np.prod(shape[1:]))
    elif key.endswith(".weight"):
        u = 1 + 0.2 * u
    else:
        u = 0.1 * u + 0.5 * (key == "decoder.layers.18.bias")
    return torch.from_numpy(u).float()


def seeded_weights(network, dtype=torch.float32, salt=""):
    return {key: seeded(key, p.shape, salt).to(dtype) for key, p in network.named_parameters()}
