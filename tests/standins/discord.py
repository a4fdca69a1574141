"""A Discord webhook on loopback. It stores whatever it is sent, every time."""

import itertools
import re
from dataclasses import dataclass

from tests.standins.server import Reply, StandIn, require, route

WEBHOOK_ID = "1300000000000000001"
TOKEN = "fake-discord-webhook-token-8Hc4"
CHANNEL_ID = "1200000000000000002"
_WEBHOOK = r"/api/webhooks/(\d+)/([\w-]+)"


def error(status, code, message, **more):
    return Reply(status, {"code": code, "message": message} | more)


@dataclass
class Message:
    id: str
    title: str
    """The message's whole text."""
    thread_id: str | None = None
    flags: int = 0
    edits: int = 0
    visible: bool = True
    """Set it to False to delete the message."""
    content: None = None


class DiscordStandIn(StandIn):
    secrets = (TOKEN,)
    commit_request = "send"
    changing_requests = ("send", "edit")
    lookup_requests = ()

    DEAD_WEBHOOK = error(404, 10015, "Unknown Webhook")
    MESSAGE_DELETED = error(404, 10008, "Unknown Message")
    UNAUTHORIZED = error(401, 50027, "Invalid Webhook Token")
    EMPTY_MESSAGE = error(400, 50006, "Cannot send an empty message")
    INVALID_MESSAGE = error(400, 50035, "Invalid Form Body")
    FORUM_NEEDS_THREAD = error(400, 220001, "A forum channel needs a thread")
    TOO_MANY_EDITS = error(429, 30046, "Too many edits to old messages", retry_after=30)
    SERVER_ERROR = Reply(502, "<html>Bad gateway</html>", {"Content-Type": "text/html"})

    def __init__(self):
        super().__init__()
        self.posts = []
        """Announcements and alerts alike."""
        self.webhook_url = f"{self.url}/api/webhooks/{WEBHOOK_ID}/{TOKEN}"
        self.forum = False
        self.limit_headers = {"X-RateLimit-Remaining": 4, "X-RateLimit-Reset-After": 2}
        self._ids = itertools.count(1400000000000000001)

    def section(self, folder):
        return {"kind": "discord", "webhook_url": self.webhook_url}

    def quota_reply(self, seconds=3600):
        body = {"message": "You are being rate limited.", "retry_after": seconds, "global": False}
        return Reply(429, body)

    def html_quota_reply(self, seconds=3600):
        headers = {"Content-Type": "text/html", "Retry-After": seconds}
        return Reply(429, "<html>Too many requests</html>", headers)

    @route("GET", _WEBHOOK, "webhook")
    def _webhook(self, request, webhook_id, token):
        details = {"id": WEBHOOK_ID, "name": "Test Hook", "channel_id": CHANNEL_ID, "token": TOKEN}
        return self._turn_away(request, webhook_id, token) or Reply(200, details)

    @route("POST", _WEBHOOK, "send")
    def _send(self, request, webhook_id, token):
        if refusal := self._turn_away(request, webhook_id, token):
            return refusal
        require(request.query.get("wait") == "true", "no wait=true")
        thread_id = request.query.get("thread_id")
        if self.forum and not thread_id:
            return self.FORUM_NEEDS_THREAD
        flags = request.json().get("flags", 0)
        self.posts.append(Message(str(next(self._ids)), _text_of(request), thread_id, flags))
        return self._show(self.posts[-1])

    @route("PATCH", _WEBHOOK + r"/messages/(\d+)", "edit")
    def _edit(self, request, webhook_id, token, message_id):
        if refusal := self._turn_away(request, webhook_id, token):
            return refusal
        wanted = (message_id, request.query.get("thread_id"))
        for message in self.posts:
            if message.visible and (message.id, message.thread_id) == wanted:
                message.title = _text_of(request)
                message.edits += 1
                return self._show(message)
        return self.MESSAGE_DELETED

    def _turn_away(self, request, webhook_id, token):
        agent = request.headers.get("User-Agent", "")
        require(re.fullmatch(r"DiscordBot \(\S+, \S+\)", agent), f"User-Agent {agent}")
        require("Authorization" not in request.headers, "a webhook takes no Authorization")
        if webhook_id != WEBHOOK_ID:
            return self.DEAD_WEBHOOK
        return self.UNAUTHORIZED if token != TOKEN else None

    def _show(self, message):
        body = {"id": message.id, "channel_id": CHANNEL_ID, "content": message.title}
        return Reply(200, body, self.limit_headers)


def _text_of(request):
    body = request.json()
    require(body.get("allowed_mentions") == {"parse": []}, "mentions are allowed")
    text = body["content"]
    require(text.strip() and len(text.encode("utf-16-le")) <= 4000, f"{len(text)} characters")
    return text
