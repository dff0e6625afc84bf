"""Text as the words that a look is called by."""

import re
import unicodedata

LONGEST_PHRASE = 3


def words_in(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W\d_]+|\d+", "".join(c for c in letters if not unicodedata.combining(c)))


def key_of(phrase: str) -> str:
    """Phrases are matched without their spaces, so "water colour" and "vangogh" both work."""
    return "".join(words_in(phrase))


def file_stem(name: str) -> str:
    stem = "-".join(words_in(name))
    return f"{stem}-look" if stem in ("con", "prn", "aux", "nul") else stem  # Windows's devices
