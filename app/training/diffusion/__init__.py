"""The recipes that train Live2Diff."""
