"""The five stand-ins, and their own record of what reached them and when."""

import functools
import time
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import parse_qs

from campaign.stories import NAMED, story_in
from tests.standins.bluesky import BlueskyStandIn
from tests.standins.discord import DiscordBotStandIn
from tests.standins.instagram import InstagramStandIn
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

KINDS = ("youtube", "x", "bluesky", "instagram", "discord")


def kind_of(destination):
    """A renamed destination gains a number."""
    return destination.rstrip("0123456789")


@dataclass(eq=False)
class Upload:
    """A post, as its platform has it."""

    kind: str
    post: object
    """The stand-in's own object."""
    story: str
    begun: float
    """When a request to this platform first named the story."""
    landed: float
    shown: list = field(default_factory=list)
    """Each time that a request left it public."""

    @property
    def id(self):
        return self.post.id

    @property
    def title(self):
        return NAMED.search(self.post.title)[0]

    @property
    def content(self):
        return self.post.video if self.kind == "instagram" else self.post.content

    @property
    def dead(self):
        """YouTube could not process it, so nobody can ever see it."""
        return self.kind == "youtube" and self.post.outcome["uploadStatus"] != "processed"


@dataclass
class Refresh:
    token: str
    at: float
    granted: bool


class Accounts:
    def __init__(self, stack):
        self.youtube, self.x = YouTubeStandIn(), XStandIn(oauth2=True)
        self.bluesky, self.instagram = BlueskyStandIn(), InstagramStandIn()
        self.discord = DiscordBotStandIn()
        self.stand_ins = {kind: stack.enter_context(getattr(self, kind)) for kind in KINDS}
        self.uploads = []
        self.refreshes = []
        self._by_story = defaultdict(list)
        self._by_id = {}
        self._begun = {}
        self.instagram.daily_cap = 10_000
        for kind, stand_in in self.stand_ins.items():
            stand_in._handlers = [self._observed(kind, each) for each in stand_in._handlers]
            stack.callback(stand_in.violations.clear)

    def of(self, kind, story):
        return list(self._by_story[kind, story])

    def _observed(self, kind, handler):
        @functools.wraps(handler)
        def observed(stand_in, request, *parts):
            if request.name in stand_in.changing_requests:
                named = story_in(request.body.strip(b"\0")[-200:].decode("latin-1"))
                named = named or story_in(request.body[:400].decode("latin-1"))
                self._begun.setdefault((kind, named), time.time())
            reply = handler(stand_in, request, *parts)
            if request.name == stand_in.commit_request:
                self._note_new_posts(kind, stand_in)
            elif request.name == "update":
                upload = self._by_id.get((kind, request.json()["id"]))
                if upload and upload.post.visible:
                    upload.shown.append(time.time())
            elif (kind, request.name) == ("x", "token"):
                for token in parse_qs(request.body.decode()).get("refresh_token", ()):
                    self.refreshes.append(Refresh(token, time.time(), reply.status == 200))
            return reply

        return observed

    def _note_new_posts(self, kind, stand_in):
        for post in stand_in.posts:
            if (kind, post.id) not in self._by_id:
                story, now = story_in(post.title), time.time()
                begun = self._begun.get((kind, story), now)
                upload = Upload(kind, post, story, begun, now, [now] * post.visible)
                self._by_id[kind, post.id] = upload
                self._by_story[kind, story].append(upload)
                self.uploads.append(upload)
