"""`onetake resolve`: checks a person's word on a held post with its platform, and records it."""

from dataclasses import dataclass

from onetake.ledger.resolutions import Resolutions
from onetake.model.errors import InputError, OnetakeError, TransientError
from onetake.model.publishing import Receipt
from onetake.publishing.sender import Sender


@dataclass(frozen=True)
class Resolver:
    sender: Sender
    resolutions: Resolutions

    def posted(self, run_id: str, remote_id: str) -> str | None:
        """Returns what the person should know, if anything."""
        sender, ref = self.sender, self.sender.ref(run_id)
        receipt, remark = sender.publisher.identify(remote_id), None
        self.resolutions.require_new_id(ref, receipt.remote_id)
        run = sender.run_of(run_id)
        try:
            found = sender.publisher.confirm(receipt, run.posts[ref.destination].ticket)
        except OnetakeError as error:
            found, remark = receipt, f"The ID could not be checked: {sender.explain(error)}"
            if sender.rules.stages_privately:
                # Its release would show whatever video has that ID.
                raise TransientError(f"Nothing was changed. {remark}") from None
        if found is None:
            raise InputError(f"{ref.destination} has no post {receipt.remote_id}. Check the ID.")
        self.resolutions.adopt(ref, sender.rules, sender.posted(run, found), by_hand=True)
        if found.earlier and not found.public:
            return "It is not public, and is left so: this run did not upload it."
        return remark

    def not_posted(self, run_id: str) -> Receipt | None:
        """Look once more. Returns the post, now adopted, if it turns out to exist."""
        sender, ref = self.sender, self.sender.ref(run_id)
        self.resolutions.take_back(ref)
        run = sender.run_of(run_id)
        try:
            sighting = sender.look_up(run)
        except OnetakeError as error:
            text = f"Nothing was changed, as the last look failed: {sender.explain(error)}"
            raise TransientError(text) from None
        if isinstance(sighting, Receipt):
            self.resolutions.adopt(ref, sender.rules, sender.posted(run, sighting), by_hand=False)
            return sighting
        self.resolutions.dismiss(ref, last_send=run.posts[ref.destination].last_send)
        return None

    def undo(self, run_id: str) -> None:
        if not self.resolutions.take_back(ref := self.sender.ref(run_id)):
            raise InputError(
                f"{ref.id} was not resolved with --posted, so there is nothing to undo."
            )
