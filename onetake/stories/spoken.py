"""A draft in the words that will be heard, for a person to edit, and back to citations."""

import re
from collections.abc import Callable, Sequence

from onetake.model.facts import Facts
from onetake.model.finding import Finding
from onetake.model.script import Draft, DraftScene
from onetake.stories.citations import cite, expand, expand_text, forms_of

_DISTINCT_WORDS = 4
"""Fewer words than this are taken for a finding's only if they hold a figure."""


def in_words(draft: Draft, facts: Facts, written_from: Facts | None = None) -> Draft:
    """With no citations, and with the headline that each chart will show.

    A finding that only the earlier facts have keeps its words, and loses its chart.
    """
    shown = expand(draft, facts).as_shown
    if written_from:
        shown = expand(shown, written_from).as_shown

    def scene_in_words(scene: DraftScene) -> DraftScene:
        finding = facts.finding(scene.finding)
        if scene.finding and not finding:
            return scene.model_copy(update={"kind": "text", "finding": ""})
        if finding and not scene.headline and finding.chart(scene.kind):
            own = {"headline": finding.headline, "emphasis": finding.emphasis}
            return scene.model_copy(update=own)
        return scene

    return _with_scenes(shown, scene_in_words)


def with_citations(draft: Draft, facts: Facts) -> Draft:
    """The same words, citing findings where they are a finding's. Charts are timed by citations."""

    def cited(scene: DraftScene) -> DraftScene:
        # Two findings may share a wording, and then the one on screen is meant.
        findings = sorted(facts.findings, key=lambda each: each.id != scene.finding)
        narration = _cited(" ".join(scene.narration.split()), findings, facts)
        return scene.model_copy(update={"narration": narration})

    return _with_scenes(draft, cited)


def _cited(text: str, findings: Sequence[Finding], facts: Facts) -> str:
    heard = expand_text(text, facts)[0]
    folded = heard.casefold()
    wordings = [
        (words, cite(finding, form))
        for finding in findings
        for form, words in forms_of(finding).items()
        if words.casefold() in folded
        and (re.search(r"\d", words) or len(words.split()) >= _DISTINCT_WORDS)
    ]
    for words, citation in sorted(wordings, key=lambda each: -len(each[0])):
        # Not a part of a longer word or figure, as "down 2" is of "down 2.5".
        whole = rf"(?<![\w.,]){re.escape(words)}(?!\w|[.,]\d)"
        if found := re.search(whole, text, re.IGNORECASE):
            tried = text[: found.start()] + citation + text[found.end() :]
            if expand_text(tried, facts)[0] == heard:
                text = tried
    return text


def _with_scenes(draft: Draft, change: Callable[[DraftScene], DraftScene]) -> Draft:
    return draft.model_copy(update={"scenes": tuple(map(change, draft.scenes))})
