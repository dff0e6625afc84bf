"""Pocket, the built-in model: small enough to paint live on a CPU."""
