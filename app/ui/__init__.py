"""The window. Widgets show state and send intents; only this package imports Qt."""
