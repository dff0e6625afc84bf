"""Painting with Live2Diff: frames in stylizer.py, images in stream.py, latents in denoiser.py."""
