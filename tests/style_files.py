"""Checkpoints and LoRAs for the small model."""

import re

import torch
from safetensors.torch import load_file, save_file

from tests.small_model import kohya

ATTENTION = "mid_block.attentions.0.transformer_blocks.0.attn2"
TEXT = "encoder.layers.0.self_attn"


def saved(path, tensors, **metadata):
    save_file(tensors, path, metadata or None)
    return path


def lora_for_the_small_model(path, salt=""):
    unet = kohya("lora_unet", {f"{ATTENTION}.to_k": (64, 48), "conv_in": (32, 4, 3, 3)}, 1, salt)
    return saved(path, unet | kohya("lora_te_text_model", {f"{TEXT}.v_proj": (48, 48)}, 1, salt))


def single_file_name(key):
    """Diffusers' name for a UNet weight -> the original Stable Diffusion's."""
    if "resnets" in key:
        parts = {"norm1": "in_layers.0", "conv1": "in_layers.2", "norm2": "out_layers.0"}
        parts |= {"conv2": "out_layers.3", "time_emb_proj": "emb_layers.1"}
        for ours, theirs in (parts | {"conv_shortcut": "skip_connection"}).items():
            key = key.replace(ours, theirs)
    side, level, kind, index, rest = [*key.replace("mid_block", "mid.0").split(".", 4), "", "", ""][
        :5
    ]
    if side == "mid":
        return f"middle_block.{2 * int(index) if kind == 'resnets' else 1}.{rest}"
    if kind == "downsamplers":
        return f"input_blocks.{3 * int(level) + 3}.0.{rest.replace('conv', 'op')}"
    if kind == "upsamplers":
        return f"output_blocks.{3 * int(level) + 2}.{1 if level == '0' else 2}.{rest}"
    if rest:
        block = 3 * int(level) + int(index) + (side == "down_blocks")
        name = "input_blocks" if side == "down_blocks" else "output_blocks"
        return f"{name}.{block}.{int(kind == 'attentions')}.{rest}"
    outer = {"conv_in": "input_blocks.0.0", "conv_norm_out": "out.0", "conv_out": "out.2"}
    outer |= {"time_embedding.linear_1": "time_embed.0", "time_embedding.linear_2": "time_embed.2"}
    layer, _, end = key.rpartition(".")
    return f"{outer[layer]}.{end}"


def single_file_vae(tensors):
    renames = {
        r"down_blocks\.(\d)": r"down.\1",
        r"up_blocks\.(\d)": lambda match: f"up.{3 - int(match[1])}",
        r"mid_block\.resnets\.(\d)": lambda match: f"mid.block_{int(match[1]) + 1}",
        r"mid_block\.attentions\.0": "mid.attn_1",
        r"samplers\.0": "sample",
        r"to_out\.0": "proj_out",
        r"to_([qkv])": r"\1",
        "resnets": "block",
        "group_norm": "norm",
        "conv_norm_out": "norm_out",
    }
    renamed = {}
    for key, tensor in tensors.items():
        for ours, theirs in renames.items():
            key = re.sub(ours, theirs, key)
        renamed[f"first_stage_model.{key}"] = (
            tensor[..., None, None] if tensor.ndim == 2 else tensor
        )
    return renamed


def checkpoint_of(model):
    unet = load_file(model / "unet/diffusion_pytorch_model.safetensors")
    text = load_file(model / "text_encoder/model.safetensors")
    return (
        {f"model.diffusion_model.{single_file_name(key)}": t for key, t in unet.items()}
        | {f"cond_stage_model.transformer.{key}": t for key, t in text.items()}
        | {"model_ema.decay": torch.ones(1), "alphas_cumprod": torch.ones(1000)}
    )
