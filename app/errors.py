"""The one exception that users are meant to see."""

import logging


class UserError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


def explain(error: Exception, doing: str) -> str:
    """A sentence for the user. A fault of ours is also logged, with its traceback."""
    if isinstance(error, UserError):
        return str(error)
    logging.getLogger("allaprima").error("%s failed", doing, exc_info=error)
    return f"{doing} failed: {str(error) or type(error).__name__}"
