"""Live2Diff (Xing et al., 2024): Stable Diffusion 1.5 with depth and a memory of past frames."""
