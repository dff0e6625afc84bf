"""Baked looks, which a network paints. Only network.py imports torch."""
