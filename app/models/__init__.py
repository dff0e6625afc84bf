"""Plain torch networks, and how to load them."""
