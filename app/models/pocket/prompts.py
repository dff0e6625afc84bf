"""Reads a prompt as a mixture of looks."""

import re
from collections.abc import Iterator
from functools import lru_cache

from app.models.pocket.baked import all_looks
from app.models.pocket.looks import Look
from app.models.pocket.wording import LONGEST_PHRASE, key_of, words_in

NEGATIONS = {"no", "not", "non", "without"}
# In a web UI's prompt: the files that it loads, and all from its negative prompt or settings on.
NOT_WANTED = re.compile(
    r"<\s*(lora|lyco|hypernet)\s*:[^>]*(>|$)|\b(negative prompt\s*:|steps\s*:\s*\d).*",
    re.IGNORECASE | re.DOTALL,
)
NOT_TYPOS = {"cosmic", "conic", "mango", "manna", "swill", "carton", "money", "scotch"}


def looks_in(prompt: str) -> tuple[str, ...]:
    """The looks that the prompt names, in order. They mix in equal parts."""
    return _looks_in(prompt, all_looks())


@lru_cache(maxsize=256)
def _looks_in(prompt: str, looks: tuple[Look, ...]) -> tuple[str, ...]:
    names = {key_of(phrase): look.name for look in looks for phrase in look.words}
    names |= {key_of(look.name): look.name for look in looks}  # before another's synonym
    hints = {key_of(phrase): look.name for look in looks for phrase in look.hints}
    words = words_in(NOT_WANTED.sub(" ", prompt))
    return tuple(dict.fromkeys(list(_find(words, names, True)) or _find(words, hints, False)))


def known_looks() -> str:
    return ", ".join(look.name for look in all_looks())


def unknown_prompt(prompt: str) -> str:
    shown = prompt if len(prompt) <= 40 else prompt[:39] + "…"
    return f'Pocket finds no look in "{shown}". It knows {known_looks()}.'


def _find(words: list[str], phrases: dict[str, str], typos: bool) -> Iterator[str]:
    at = 0
    while at < len(words):
        length, look = _match(words[at : at + LONGEST_PHRASE], phrases, typos)
        if look and not NEGATIONS.intersection(words[max(at - 1, 0) : at]):
            yield look
        at += length


def _match(words: list[str], phrases: dict[str, str], typos: bool) -> tuple[int, str | None]:
    """The longest phrase that these words begin with: how many words it takes, and its look."""
    for length in range(len(words), 0, -1):
        text = "".join(words[:length])
        if look := phrases.get(text) or phrases.get(text.removesuffix("s")):
            return length, look
        if typos and text not in NOT_TYPOS and (length == 1 or len(text) > 7):
            for phrase, look in phrases.items():
                if _is_typo(text, phrase):
                    return length, look
    return 1, None


def _is_typo(text: str, phrase: str) -> bool:
    if len(phrase) < 5:  # one wrong letter would make another word, so only a swap will do
        return (
            len(text) == len(phrase) == 4
            and text[0] == phrase[0]
            and sorted(text) == sorted(phrase)
            and _within(text, phrase, 1)
        )
    return text[0] == phrase[0] and _within(text, phrase, 1 if len(phrase) < 10 else 2)


def _within(a: str, b: str, slips: int) -> bool:
    """Whether that many letters added, dropped, changed or swapped can turn `a` into `b`."""
    if a == b:
        return True
    if slips == 0 or abs(len(a) - len(b)) > slips:
        return False
    if a[:1] == b[:1]:
        return _within(a[1:], b[1:], slips)
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return any(_within(*rest, slips - 1) for rest in rests)
