"""What the review decided about one attempt."""

from decimal import Decimal
from enum import StrEnum

from pydantic import AliasChoices, Field, model_validator

from onetake.model.value import Value

EDITOR = "editor"
FACT_CHECKER = "fact checker"
"""Does the editor's work beside the local panel. Its score is no part of the mean."""
VETO_SCORE = 4
"""Both judge truth and harm, so from either this score or less is a veto."""


class Fault(StrEnum):
    """The kinds of fault that code acts on. Code never reads a remark's text."""

    TOO_LONG = "too_long"
    TOO_SHORT = "too_short"
    ALREADY_TOLD = "already_told"
    """A recent video had the same subject, so no rewording helps."""
    OWNER_REJECTED = "owner_rejected"
    OTHER = "other"


class Remark(Value):
    """Something that a check, a reviewer or the owner wants changed."""

    text: str
    fault: Fault = Fault.OTHER

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        """Ledger format 0001 stores the text alone."""
        return {"text": given} if isinstance(given, str) else given

    def __str__(self) -> str:
        return self.text


class Review(Value):
    reviewer: str
    score: float | None = Field(ge=0, le=10)
    """None when the reviewer refused or gave no usable verdict."""
    remarks: tuple[Remark, ...] = Field((), validation_alias=AliasChoices("remarks", "findings"))
    """Ledger format 0001 calls them findings."""


class Verdict(Value):
    vetoes: tuple[Remark, ...] = ()
    """Faults that no score outweighs."""
    reviews: tuple[Review, ...] = ()

    @property
    def score(self) -> float | None:
        """The panel's mean. There is none unless every reviewer gave a score."""
        # Decimal, because in binary 5.9, 6.0 and 6.1 can average to just over 6.
        scores = [
            Decimal(str(each.score))
            for each in self.reviews
            if each.score is not None and each.reviewer != FACT_CHECKER
        ]
        if not scores or any(each.score is None for each in self.reviews):
            return None
        return float(round(sum(scores, Decimal(0)) / len(scores), 2))

    @property
    def all_vetoes(self) -> tuple[Remark, ...]:
        """Those of the checks and the owner, and the editor's or fact checker's."""
        editors = (
            Remark(
                text=f"The {each.reviewer} scored it {each.score:g}, "
                f"and {VETO_SCORE} or less is a veto."
            )
            for each in self.reviews
            if each.reviewer in (EDITOR, FACT_CHECKER)
            and each.score is not None
            and each.score <= VETO_SCORE
        )
        return (*self.vetoes, *editors)

    @property
    def remarks(self) -> tuple[Remark, ...]:
        """The vetoes, then each reviewer's remarks under the reviewer's name."""
        signed = (
            Remark(text=f"{review.reviewer}: {remark}", fault=remark.fault)
            for review in self.reviews
            for remark in review.remarks
        )
        return (*self.all_vetoes, *signed)

    @property
    def messages(self) -> tuple[str, ...]:
        """The remarks as text, for people."""
        return tuple(remark.text for remark in self.remarks)

    def passes(self, min_score: float) -> bool:
        return not self.all_vetoes and self.score is not None and self.score > min_score
