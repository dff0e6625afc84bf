"""Installs the pinned packages with pip, which keeps the user's own indexes and proxies."""

import re
import subprocess
import sys
from pathlib import Path

from app.errors import UserError
from app.launcher.gpu import Plan

TORCH_INDEX = "https://download.pytorch.org/whl/"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Pip:
    def __init__(self, python: Path, pins: Path) -> None:
        self._python, self._pins = python, pins

    def pinned(self, name: str) -> str:
        pins = self._pins.read_text("utf-8").split()
        return next(pin for pin in pins if pin.startswith(f"{name}=="))

    def install(self, *arguments: str, quiet: bool = False) -> bool:
        command = [str(self._python), "-m", "pip", "install", "--disable-pip-version-check"]
        command += ["--constraint", str(self._pins), *arguments]
        errors = subprocess.DEVNULL if quiet else None
        return subprocess.call(command, stdout=sys.stderr, stderr=errors) == 0


def install(pip: Pip, requirements: list[str], plan: Plan, platform: str = sys.platform) -> None:
    """GPU packages are a bonus: if they fail, the CPU's are installed and Pocket paints."""
    names = [re.split(r"[^\w-]", line)[0] for line in requirements if ";" not in line]
    on_gpu = plan.torch_build != "cpu"
    say(f"It will install {', '.join(names)} and what they need.")
    extras = f"CUDA ({plan.torch_build}){' and TensorRT' * bool(plan.tensorrt)}"
    say(
        f"For your GPU it adds {extras}: several GB."
        if on_gpu
        else "That takes about 2 GB of disk."
    )
    if plan.note:
        say(plan.note)

    if on_gpu and not _install_cuda_torch(pip, plan.torch_build, platform):
        say('PyTorch for the GPU did not install. To try again, run "python main.py setup".')
        on_gpu = False
    if not on_gpu and platform == "linux":  # elsewhere the usual torch is the CPU's
        _install_cpu_torch(pip)
    if not pip.install(*requirements):
        raise UserError(
            "The packages did not install; pip gives the reason above. "
            "Check the network and the free disk space, then run this again."
        )
    if on_gpu and plan.tensorrt and not pip.install(plan.tensorrt):
        say('TensorRT did not install. To try again, run "python main.py setup".')


def _install_cuda_torch(pip: Pip, build: str, platform: str) -> bool:
    torch = pip.pinned("torch")
    if platform == "linux" and build == "cu130":  # the usual wheel, but pip would keep a CPU one
        return pip.install("--force-reinstall", "--no-deps", torch) and pip.install(torch)
    return pip.install(f"{torch}+{build}", "--extra-index-url", TORCH_INDEX + build)


def _install_cpu_torch(pip: Pip) -> None:
    torch = pip.pinned("torch") + "+cpu"
    if pip.install("--no-deps", torch, quiet=True):  # the user's own indexes come first
        return
    if not pip.install("--no-deps", torch, "--extra-index-url", TORCH_INDEX + "cpu"):
        say("PyTorch's CPU build is out of reach, so the usual one is next: several GB.")
