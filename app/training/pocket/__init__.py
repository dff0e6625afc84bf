"""The recipes that train Pocket."""
