"""The floor keeps facts that are only faintly like the query out of prompts and answers."""

from dataclasses import dataclass

from app.providers.calibration import Scale
from app.retrieval.matches import Match

# Under the default floor, shared words can make up for a little of the cosine.
_WITH_KEYWORDS = 0.38


@dataclass(frozen=True, slots=True)
class Floor:
    value: float
    # A floor that the operator chose is a true cosine. The default one is on the standard scale.
    is_cosine: bool

    def closeness(self, scale: Scale) -> float:
        return scale.closeness(self.value) if self.is_cosine else self.value

    def admits(self, match: Match, scale: Scale) -> bool:
        """Return whether a match clears the floor. A rule has been chosen by a test of its own.

        A lone name has a low cosine even with a sentence that holds it, so a literal match is enough too.
        """
        if (
            match.claim.is_rule
            or match.is_literal
            or (not self.is_cosine and match.strength >= _WITH_KEYWORDS)
        ):
            return True
        return scale.closeness(match.similarity) >= self.closeness(scale)
