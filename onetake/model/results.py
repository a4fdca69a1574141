"""How a published video did."""

from onetake.model.value import Value


class Results(Value):
    """None is a figure that the platform did not give, which is not the same as zero."""

    views: int | None = None
    likes: int | None = None
    percent_watched: float | None = None
    """The average share of the video that a view lasted. Replays can take it over 100."""
