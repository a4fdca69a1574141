"""What the review decided about one attempt."""

from decimal import Decimal

from pydantic import Field

from onetake.model.value import Value


class Review(Value):
    reviewer: str
    score: float | None = Field(ge=0, le=10)
    """None when the reviewer refused or gave no usable verdict."""
    findings: tuple[str, ...] = ()


class Verdict(Value):
    vetoes: tuple[str, ...] = ()
    """Faults that no score outweighs."""
    reviews: tuple[Review, ...] = ()

    @property
    def score(self) -> float | None:
        """The panel's mean. There is none unless every reviewer gave a score."""
        # Decimal, because in binary 5.9, 6.0 and 6.1 can average to just over 6.
        scores = [Decimal(str(each.score)) for each in self.reviews if each.score is not None]
        if not scores or len(scores) < len(self.reviews):
            return None
        return float(round(sum(scores, Decimal(0)) / len(scores), 2))

    @property
    def findings(self) -> tuple[str, ...]:
        noted = (f"{each.reviewer}: {text}" for each in self.reviews for text in each.findings)
        return (*self.vetoes, *noted)

    def passes(self, min_score: float) -> bool:
        return not self.vetoes and self.score is not None and self.score > min_score
