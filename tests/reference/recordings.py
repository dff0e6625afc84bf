"""Recordings of the original Live2Diff. ../shared/reference/README.md describes them."""

import csv
import json

import torch
from safetensors.torch import load_file

from tests.shared import shared


def recording(name):
    return load_file(shared(f"reference/{name}.safetensors"))


def described(name):
    return json.loads(shared(f"reference/{name}.json").read_text())


def table(name):
    with shared(f"reference/{name}.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def assert_within(limit, ours, theirs):
    torch.testing.assert_close(ours.float(), theirs.float(), rtol=0, atol=limit)
