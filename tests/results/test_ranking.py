from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.console import plots
from onetake.model.results import Performance, rank_hooks, summarise
from onetake.model.standings import compare

NOW = datetime(2026, 11, 23, tzinfo=UTC)


def video(hook, *, days=10, score=8, **figures):
    names = {"run_id": "run", "destination": "youtube", "pipeline": "rates", "title": "A title"}
    times = {"published_at": NOW - timedelta(days=days), "collected_at": NOW}
    return Performance(hook=str(hook), score=score, **names | times | figures)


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


def test_a_few_likes_elsewhere_do_not_outweigh_a_hit():
    figures = {"hit": (50_000, 0), "fair": (900, 3), "poor": (100, 1)}
    posts = [video("", run_id=name, views=n, likes=n // 50) for name, (n, _) in figures.items()]
    posts += [
        video("", run_id=name, destination="sky", likes=n) for name, (_, n) in figures.items()
    ]
    standings = compare([*posts, video("", run_id="unknown")])
    assert [each.run_id for each in standings.videos] == [*figures, "unknown"]
    assert (standings.best_video.views, standings.videos[1].likes) == (50_000, 21)
    assert standings.measures == {"sky": "likes", "youtube": "views"}
    assert compare(posts[3:]).best_video.run_id == "fair"
    only_there = video("", run_id="only there", destination="sky", likes=9)
    assert compare([*posts, only_there]).best_video.run_id == "hit"
    assert compare([video("")]).best_video is None


@settings(max_examples=40)
@given(
    st.lists(
        st.builds(
            video,
            st.integers(0, 15),
            run_id=st.sampled_from("abcde"),
            destination=st.sampled_from(["youtube", "sky"]),
            likes=st.none() | st.integers(0, 10**6),
            score=st.none() | st.floats(0, 10),
            views=st.none() | st.integers(0, 10**10),
            percent_watched=st.none() | st.floats(0, 900),
        ),
        min_size=1,
        max_size=10,
        unique_by=lambda each: (each.run_id, each.destination),
    )
)
def test_any_figures_can_be_summarised_and_plotted(videos):
    (summary,) = summarise(videos)
    assert not {*summary.best_hooks} & {*summary.worst_hooks}
    assert all(0 <= (each.standing or 0) <= 100 for each in compare(videos).videos)
    drawn = [plots.bars(videos, "views"), plots.bars(videos, "percent_watched")]
    for plot in filter(None, (*drawn, plots.against_score(videos))):
        for mark in plot.marks:
            assert plots.LEFT <= mark.x <= plots.RIGHT
            assert (mark.y is None) == (getattr(mark.video, plot.field) is None)
            assert mark.y is None or plots.TOP <= mark.y <= plots.BOTTOM
