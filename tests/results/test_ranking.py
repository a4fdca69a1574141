from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.console import plots
from onetake.model.results import Performance, rank_hooks, summarise

NOW = datetime(2026, 11, 23, tzinfo=UTC)


def video(hook, *, days=10, score=8, **figures):
    names = {"run_id": "run", "destination": "youtube", "pipeline": "rates", "title": "A title"}
    times = {"published_at": NOW - timedelta(days=days), "collected_at": NOW}
    return Performance(hook=str(hook), score=score, **names, **times, **figures)


def test_too_little_ranks_nothing():
    seven = [video(n, views=500, percent_watched=n) for n in range(7)]
    for videos in (
        seven,
        [*seven, video("missing")],
        [*seven, *seven],
        [video(n, views=n, percent_watched=n) for n in range(20)],
        [video(n, views=100 * n, days=1) for n in range(20)],
        [video(n, views=500, percent_watched=50) for n in range(20)],
    ):
        assert rank_hooks(videos) == ((), ())


def test_the_share_watched_comes_before_views():
    both = [video(n, views=900 - n, percent_watched=n, score=n) for n in range(8)]
    assert rank_hooks(both) == (("7", "6", "5"), ("0", "1", "2"))
    assert summarise(both)[0].score_correlation == 1
    views_alone = [video(n, views=900 - n) for n in range(8)]
    assert rank_hooks(views_alone) == (("0", "1", "2"), ("7", "6", "5"))


@settings(max_examples=40)
@given(
    st.lists(
        st.builds(
            video,
            st.integers(0, 15),
            score=st.none() | st.floats(0, 10),
            views=st.none() | st.integers(0, 10**10),
            percent_watched=st.none() | st.floats(0, 900),
        ),
        min_size=1,
        max_size=20,
    )
)
def test_any_figures_can_be_summarised_and_plotted(videos):
    (summary,) = summarise(videos)
    assert not {*summary.best_hooks} & {*summary.worst_hooks}
    drawn = [plots.bars(videos, "views"), plots.bars(videos, "percent_watched")]
    for plot in filter(None, (*drawn, plots.against_score(videos))):
        for mark in plot.marks:
            assert plots.LEFT <= mark.x <= plots.RIGHT
            assert (mark.y is None) == (getattr(mark.video, plot.field) is None)
            assert mark.y is None or plots.TOP <= mark.y <= plots.BOTTOM
