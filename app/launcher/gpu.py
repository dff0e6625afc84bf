"""Finds NVIDIA GPUs without torch, and picks the packages that suit them."""

import subprocess
from dataclasses import dataclass

TENSORRT, TENSORRT_RTX = "11.4.0.106", "1.7.1.116"
RTX_CARDS = {
    (8, 0),
    (8, 6),
    (8, 9),
    (12, 0),
    (12, 1),
}  # as in engines/targets.py, which needs torch
Capability = tuple[int, ...]


@dataclass(frozen=True)
class Gpu:
    name: str
    driver: str
    capability: Capability


@dataclass(frozen=True)
class Plan:
    torch_build: str = "cpu"
    tensorrt: str = ""
    """A requirement, if TensorRT supports the card."""
    note: str = ""
    """Why a GPU that is there cannot be used."""


def find_gpus() -> list[Gpu]:
    query = ["nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"]
    try:
        return parse_gpus(
            subprocess.run(
                query, capture_output=True, text=True, errors="replace", timeout=20
            ).stdout
        )
    except (OSError, subprocess.TimeoutExpired):
        return []


def parse_gpus(report: str) -> list[Gpu]:
    gpus = []
    for line in report.splitlines():
        match [part.strip() for part in line.rsplit(",", 2)]:
            case [name, driver, capability] if (driver + capability).replace(".", "").isdecimal():
                gpus.append(Gpu(name, driver, tuple(map(int, capability.split(".")))))
    return gpus


def plan_for(gpus: list[Gpu]) -> Plan:
    """Suits the newest card. CUDA 13 starts at Turing (7.5); CUDA 12.6 ends at Hopper (9.0)."""
    if not gpus:
        return Plan()
    gpu = max(gpus, key=lambda gpu: gpu.capability)
    driver, turing = int(gpu.driver.split(".")[0]), gpu.capability >= (7, 5)
    rtx = gpu.capability in RTX_CARDS
    tensorrt = f"tensorrt-rtx-{{}}=={TENSORRT_RTX}" if rtx else f"tensorrt-{{}}=={TENSORRT}"
    if gpu.capability < (5, 0):
        return Plan(note=f"{gpu.name} is too old for PyTorch, so the CPU will paint.")
    if turing and driver >= 580:
        return Plan("cu130", tensorrt.format("cu13"))
    if gpu.capability <= (9, 0) and driver >= 528:
        return Plan("cu126", tensorrt.format("cu12") if turing and driver >= 537 else "")
    return Plan(
        note=f"NVIDIA driver {gpu.driver} is too old for {gpu.name}. "
        'Install 580 or later, then run "python main.py setup".'
    )
