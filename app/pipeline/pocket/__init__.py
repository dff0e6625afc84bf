"""Pocket as a stylizer: a direct renderer for the built-in looks, and a network for baked ones."""
