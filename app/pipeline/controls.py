"""Everything that can be steered while painting."""

from dataclasses import dataclass

from app.errors import UserError

LONGEST_PROMPT = 1000
DEFAULT_PROMPT = "swirl"


@dataclass(frozen=True, kw_only=True)
class Controls:
    prompt: str = DEFAULT_PROMPT
    second_prompt: str = ""
    blend: float = 0.5
    """0 is all `prompt`, 1 all `second_prompt`. It has no effect without a second prompt."""
    strength: float = 1.0
    """0 is the source picture, 1 the full look."""

    def __post_init__(self) -> None:
        for name in ("blend", "strength"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise UserError(f"The {name} must be from 0 to 1, not {value}.")
        if max(len(self.prompt), len(self.second_prompt)) > LONGEST_PROMPT:
            raise UserError(f"The prompt is too long. The limit is {LONGEST_PROMPT} characters.")
