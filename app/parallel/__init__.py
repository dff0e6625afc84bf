"""Several devices, applied to a finished model from outside."""
