"""Real footage and reference recordings, which live beside the checkout and may be absent."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}")
    return path
