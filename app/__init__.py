"""Allaprima repaints a camera live."""
