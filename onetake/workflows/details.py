"""A run and a post as Temporal's UI shows them, in Markdown."""

import re

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from onetake.activities.runs import Progress
    from onetake.model.post import PostStatus


def as_text(text: str) -> str:
    """Findings and reasons come from models and platforms, and must not become markup."""
    return re.sub(r"([\\`*_~<>\[\]&|])", r"\\\1", " ".join(text.split()))


def details(progress: Progress) -> str:
    lines = [f"**{progress.state}** {as_text(progress.reason or '')}", ""]
    lines += [as_text(progress.title), ""] if progress.title else []
    lines += [
        f"- {as_text(name)}: {state} {as_text(progress.links.get(name, ''))}"
        for name, state in progress.posts.items()
    ]
    if progress.attempts:
        score = "not scored" if progress.score is None else f"scored {progress.score}"
        lines += ["", f"Attempt {progress.attempts}, {score}.", ""]
        lines += [f"- {as_text(finding)}" for finding in progress.findings]
    return "\n".join(lines)


def post_details(status: PostStatus) -> str:
    until = f" until {status.until:%Y-%m-%d %H:%M %Z}" if status.until else ""
    return f"**{status.state}**{until}. {as_text(status.reason or status.url or '')}"
