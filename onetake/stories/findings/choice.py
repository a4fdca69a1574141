"""Which findings a writer is given, in what order, and in their stored form."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from onetake.model.finding import Finding, Told
from onetake.model.language import is_english
from onetake.model.measure import Subject
from onetake.model.metadata import MAX_TITLE_CHARACTERS
from onetake.stories.findings import move
from onetake.stories.findings.english import capital, only, sentence
from onetake.stories.findings.view import Found, View

_OF_THE_LEAD = 11
_OF_OTHERS = 5
_NEW_PLACES = 4
_MOST_BYTES = 85_000
_TOPIC_CHARACTERS = 24
# What is left of a weight if its kind led the last video, the one before it, and so on.
_SAME_KIND = (0.55, 0.75, 0.85, 0.92, 0.96)
_SAME_FINDING = 0.75
_LEAST_LEFT = 0.35
_EXTRAORDINARY = 0.85


@dataclass(frozen=True)
class Candidate:
    view: View
    found: Found
    weight: float

    @property
    def key(self) -> str:
        about = self.found.about or self.view.series.date()
        return f"{self.found.kind}:{self.view.subject.key}:{about}"


def marked_down(
    candidates: Sequence[Candidate], told: Sequence[Sequence[Told]]
) -> Sequence[Candidate]:
    """Less weight for what the last few videos told. The extraordinary is news all the same."""
    lately = [video for video in reversed(told) if video][: len(_SAME_KIND)]

    def weight(candidate: Candidate) -> float:
        left = 1.0
        for video, factor in zip(lately, _SAME_KIND, strict=False):
            left *= factor if video[0].kind == candidate.found.kind else 1
            is_told = any(each.key == candidate.key for each in video)
            left *= max(factor, _SAME_FINDING) if is_told else 1
        left = left**0.25 if candidate.weight >= _EXTRAORDINARY else left
        return candidate.weight * max(left, _LEAST_LEFT)

    return [replace(each, weight=weight(each)) for each in candidates]


def without_repeats(
    candidates: Sequence[Candidate], told: Sequence[Sequence[Told]]
) -> Sequence[Candidate]:
    """What led one of these videos is only context now, unless nothing else can lead."""
    led = {video[0].key for video in told if video}
    kept = [
        replace(each, found=replace(each.found, role="context"))
        if each.key in led and each.found.role == "any"
        else each
        for each in candidates
    ]
    return kept if any(each.found.role != "context" for each in kept) else candidates


def is_echo(lead: Candidate, told: Sequence[Sequence[Told]]) -> bool:
    """Whether one of these videos led with its kind, about its subject or its rival."""
    names = (lead.view.subject.key, *lead.found.rivals)
    led = (video[0] for video in told if video and video[0].kind == lead.found.kind)
    return any(f":{name}:" in each.key for each in led for name in names)


def chosen(lead: Candidate, candidates: Sequence[Candidate]) -> tuple[Finding, ...]:
    """The lead, what else is known of its subject, the best of the rest, and a board of moves."""
    ranked = sorted((each for each in candidates if each is not lead), key=lambda c: -c.weight)
    ranked.insert(0, lead)
    moves = [each for each in ranked if each.found.kind == "move"]
    moves.sort(key=lambda each: each.view is not lead.view)
    moves = moves[: move.BOARD_ROWS]
    own = [each for each in ranked if each.view is lead.view][:_OF_THE_LEAD]
    others = [each for each in ranked if each.view is not lead.view][:_OF_OTHERS]
    others += [each for each in ranked if _is_new_place(each)][:_NEW_PLACES]
    on_board = [each.view for each in moves if move.fits_board(each.view)]
    on_board = [view for view in on_board if view.series.date(-2) == on_board[0].series.date(-2)]
    slugs = _slugs(lead.view.table.subjects)
    findings: dict[int, Finding] = {}
    room = _MOST_BYTES
    for each in (lead, *moves, *own, *others):
        if id(each) in findings:
            continue
        is_on_board = each.found.kind == "move" and any(each.view is view for view in on_board)
        shown = _with_board(each, on_board) if is_on_board and len(on_board) > 1 else each
        finding = _stored(shown, slugs[each.view.subject.key], min(each.weight, lead.weight))
        size = len(finding.model_dump_json().encode())
        if size <= room or each is lead:
            findings[id(each)], room = finding, room - size
    return tuple(findings[id(each)] for each in ranked if id(each) in findings)


def _is_new_place(candidate: Candidate) -> bool:
    return candidate.found.kind == "rank" and bool(candidate.found.sentences.get("aside"))


def _with_board(candidate: Candidate, views: Sequence[View]) -> Candidate:
    found, tally = candidate.found, move.tally(views)
    over_board = {"board_headline": tally, "board_emphasis": tally.partition(",")[0]}
    on_board = replace(
        found,
        phrases=found.phrases | over_board,
        charts=lambda: [*found.charts(), move.board(views)],
    )
    return replace(candidate, found=on_board)


def _slugs(subjects: Sequence[Subject]) -> dict[str, str]:
    """A different plain word for each subject's key."""
    slugs: dict[str, str] = {}
    taken = set()
    for place, subject in enumerate(subjects, 1):
        slug = "_".join(re.findall(r"[a-z0-9]+", subject.key.lower()))[:24].strip("_")
        while not slug or slug in taken:
            slug = f"{slug or 'subject'}_{place}"
        slugs[subject.key] = slug
        taken.add(slug)
    return slugs


def _title(view: View, headline: str) -> str:
    """The headline, with the subject, what is measured and the date if it lacks them."""
    if view.short.lower() not in headline.lower():
        headline = f"{capital(view.short)}{',' if ':' in headline else ':'} {headline}"
    headline = capital(headline)
    date = view.periods.exact(view.series.date(), year=True).removeprefix("the ")
    topic = only(view.is_owner and len(view.topic) <= _TOPIC_CHARACTERS, view.topic)
    ending = capital(", ".join(each for each in (topic, date) if each not in headline))
    ending = only(ending, f" | {ending}")
    return textwrap.shorten(headline, MAX_TITLE_CHARACTERS - len(ending), placeholder="…") + ending


def _named(view: View, headline: str, subtitle: str) -> str:
    """The subtitle, after the subject's name if the screen would otherwise lack it."""
    if not is_english(view.language) or view.short.lower() in f"{headline} {subtitle}".lower():
        return subtitle
    return " · ".join(filter(None, (capital(view.short), subtitle)))


def _stored(candidate: Candidate, slug: str, weight: float) -> Finding:
    view, found = candidate.view, candidate.found
    sentences = {form: sentence(text) for form, text in found.sentences.items() if text}
    forms = {"": found.phrase, "verb": found.verb, **found.phrases, **sentences}
    forms = {form: words for form, words in forms.items() if words}
    headline, subtitle = capital(found.headline), _named(view, found.headline, found.subtitle)
    start = headline.lower().find(found.emphasis.lower())
    emphasis = headline[start : start + len(found.emphasis)] if start >= 0 else ""
    forms["title"] = _title(view, found.title or found.headline)
    if not is_english(view.language):
        emphasis, date = view.write(found.figure), view.label(view.series.date())
        value = view.write(view.figures.exact(view.series.value))
        forms = {"": emphasis, "value": value, "date": view.label(view.series.date(), spoken=True)}
        forms |= {form: view.write(figure) for form, figure in found.more_figures.items()}
        headline, subtitle = f"{view.subject.label} {emphasis}", date
        if found.since:
            forms["since"] = view.label(found.since, spoken=True)
            subtitle = f"{view.label(found.since)} – {date}"
    return Finding(
        id=f"{slug}.{found.name or found.kind}",
        key=candidate.key,
        kind=found.kind,
        subjects=(view.subject.key, *found.rivals),
        date=view.series.date(),
        since=found.since,
        weight=round(weight, 3),
        role=found.role,
        text=sentences["lead"],
        forms=forms,
        headline=headline,
        emphasis=emphasis,
        subtitle=subtitle,
        charts=tuple(
            each.model_copy(update={"subtitle": _named(view, headline, each.subtitle)})
            if each.subtitle and each.kind != "board"
            else each
            for each in found.charts()
        ),
    )
