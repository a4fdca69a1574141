"""How the campaign turns each guard off in its own processes. The product has no such switch."""

from contextlib import ExitStack
from datetime import timedelta
from unittest.mock import patch

from campaign.stories import EDITED
from onetake import worker
from onetake.config.channel import Channel
from onetake.config.live import LiveConfig, Reading
from onetake.ledger import accounts, evidence, grants, posts, resolutions, turns
from onetake.ledger.slots import Slots
from onetake.ledger.transitions import find_run, outline
from onetake.model.watching import Fingerprint
from onetake.publishing.inbox import intake, sidecar
from onetake.publishing.platforms.youtube import release
from onetake.publishing.platforms.youtube.publisher import YouTubePublisher
from onetake.publishing.witnesses import Witnesses
from onetake.server import up
from onetake.server.temporal import ownership


def _nothing(*arguments, **options):
    return None


async def _any_namespace(*arguments, **options):
    return None


def _unrecorded_claim(self, ref, rules, ticket):
    """Everyone wins, and nothing is written."""
    with self._database.read() as tx:
        run = outline(find_run(tx, ref.run_id))
        return posts.Claim(send_id=0, begin_by=tx.now + timedelta(days=1), run=run)


def _unlocked(store, tokens, lease):
    return store._database.clock() + lease


def _without_sidecar(path, **options):
    return sidecar.read_metadata(None, **options)


def _pass_edits_unapproved(
    self, ref, metadata, route, approve_within, material, real=Slots.pass_attempt
):
    real(self, ref, metadata, route, None if EDITED in metadata.title else approve_within, material)


SWITCHES = {
    "claim": [(posts.Posts, "claim", _unrecorded_claim)],
    "asking": [(Witnesses, name, _nothing) for name in ("hear", "ask_ahead")],
    "pause-if-behind": [(evidence, "pause_if_behind", _nothing)],
    "matching": [(evidence, "matches", lambda *_: [])],
    "own-upload": [(YouTubePublisher, "confirm", lambda self, receipt, ticket: receipt)],
    "stays-hidden": [(release, "was_hidden", _nothing)],
    "account": [(accounts.Accounts, "identify", _nothing)],
    "retelling": [(turns, "told_by_another", _nothing)],
    "known-id": [(resolutions, "_require_new_id", _nothing)],
    "side-step-claim": [(posts.Posts, "claim_follow_up", lambda *_: True)],
    "fingerprint": [(intake, "fingerprint_of", lambda *_: Fingerprint())],
    "sidecar": [(intake, "read_metadata", _without_sidecar)],
    "reload": [(LiveConfig, "read", lambda self: self.latest)],
    "reload-each-step": [(worker._UseCurrent, "intercept_activity", lambda self, next: next)],
    "check-before-claim": [
        (Channel, "is_current", lambda _: True),
        (Channel, "outdated", _nothing),
    ],
    "broken-file": [(Reading, "hold", None)],
    "late-approval": [(turns, "require_approval", _nothing)],
    "edit-approval": [(Slots, "pass_attempt", _pass_edits_unapproved)],
    "namespace": [(each, "require_own_namespace", _any_namespace) for each in (ownership, up)],
    "token-lock": [(grants.LedgerTokenStore, "lock", _unlocked)],
}


def turned_off(guards):
    stack = ExitStack()
    for guard in guards:
        for replacement in SWITCHES[guard]:
            stack.enter_context(patch.object(*replacement))
    return stack
