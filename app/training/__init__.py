"""How Pocket learns its looks."""
