"""A Discord channel on loopback, for a webhook or a bot.

It stores whatever it is sent, every time, except a bot's enforced nonce that it saw lately.
"""

import itertools
import re
import time
from dataclasses import dataclass

from tests.standins.server import Reply, StandIn, require, route

TOKEN = "fake-discord-webhook-token-8Hc4"
BOT_TOKEN = "fake-discord-bot-token-2Wd9"
BOT_ID = "1100000000000000003"
_IDS = itertools.count(1200000000000000001)
_MESSAGES = r"/api/v10/channels/(\d+)/messages"
_WEBHOOK = r"/api/v10/webhooks/(\d+)/([\w-]+)"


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
    author: str = "1"


class DiscordStandIn(StandIn):
    """A webhook."""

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
        self.webhook_id, self.channel_id = str(next(_IDS)), str(next(_IDS))
        self.webhook_url = f"{self.url}/api/webhooks/{self.webhook_id}/{TOKEN}"
        self.guild_id = str(next(_IDS))
        self.forum = False
        self.limit_headers = {"X-RateLimit-Remaining": 4, "X-RateLimit-Reset-After": 2}
        self._sequence = itertools.count()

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
        details = {
            "id": self.webhook_id,
            "name": "Test Hook",
            "channel_id": self.channel_id,
            "guild_id": self.guild_id,
            "token": TOKEN,
        }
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
        self.posts.append(Message(self._new_id(), _text_of(request), thread_id, flags))
        return self._show(self.posts[-1])

    @route("PATCH", _WEBHOOK + r"/messages/(\d+)", "edit")
    def _edit(self, request, webhook_id, token, message_id):
        return self._turn_away(request, webhook_id, token) or self._rewrite(request, message_id)

    @route("GET", _WEBHOOK + r"/messages/(\d+)", "message")
    def _message(self, request, webhook_id, token, message_id):
        return self._turn_away(request, webhook_id, token) or self._read(self.posts, message_id)

    @route("DELETE", _WEBHOOK + r"/messages/(\d+)", "delete")
    def _delete(self, request, webhook_id, token, message_id):
        return self._turn_away(request, webhook_id, token) or self._remove(message_id)

    def _remove(self, message_id):
        for message in self.posts:
            if message.visible and message.id == message_id:
                message.visible = False
                return Reply(204)
        return self.MESSAGE_DELETED

    def _read(self, messages, message_id):
        found = (each for each in messages if each.visible and each.id == message_id)
        return next(map(self._show, found), self.MESSAGE_DELETED)

    def _rewrite(self, request, message_id):
        wanted = (message_id, request.query.get("thread_id"))
        for message in self.posts:
            if message.visible and (message.id, message.thread_id) == wanted:
                message.title = _text_of(request)
                message.edits += 1
                return self._show(message)
        return self.MESSAGE_DELETED

    def _turn_away(self, request, webhook_id, token):
        _require_agent(request)
        require("Authorization" not in request.headers, "a webhook takes no Authorization")
        if webhook_id != self.webhook_id:
            return self.DEAD_WEBHOOK
        return self.UNAUTHORIZED if token != TOKEN else None

    def _new_id(self):
        return str((int(time.time() * 1000) - 1420070400000 << 22) + next(self._sequence))

    def _show(self, message):
        return Reply(200, _json(message), self.limit_headers)


class DiscordBotStandIn(DiscordStandIn):
    secrets = (BOT_TOKEN,)
    lookup_requests = ("list",)

    BAD_TOKEN = error(401, 0, "401: Unauthorized")
    UNKNOWN_CHANNEL = error(404, 10003, "Unknown Channel")
    MISSING_ACCESS = error(403, 50001, "Missing Access")
    MISSING_PERMISSIONS = error(403, 50013, "Missing Permissions")
    NOT_A_TEXT_CHANNEL = error(400, 50008, "Cannot send messages in a non-text channel")

    def __init__(self):
        super().__init__()
        self.others = []
        """Messages that the bot did not send."""
        self.nonce_seconds = 180
        self.may_read_history = True
        self._nonces = {}

    def section(self, folder):
        keys = {"bot_token": BOT_TOKEN, "channel_id": self.channel_id}
        return {"kind": "discord", "base_url": self.url} | keys

    def say(self, text):
        self.others.append(Message(self._new_id(), text, author="1000000000000000009"))

    @route("GET", "/api/v10/users/@me", "me")
    def _me(self, request):
        return self._refuse(request) or Reply(200, {"id": BOT_ID, "username": "Test Bot"})

    @route("GET", r"/api/v10/channels/(\d+)", "channel")
    def _channel(self, request, channel_id):
        details = {"id": self.channel_id, "name": "videos", "type": 0, "guild_id": self.guild_id}
        return self._refuse(request, channel_id) or Reply(200, details)

    @route("POST", _MESSAGES, "send")
    def _create(self, request, channel_id):
        if refusal := self._refuse(request, channel_id):
            return refusal
        body, text = request.json(), _text_of(request)
        nonce = body.get("nonce")
        require(len(str(nonce)) <= 25, "a nonce has at most 25 characters")
        first, sent_at = self._nonces.get(nonce, (None, 0))
        if nonce and body.get("enforce_nonce") and time.time() - sent_at < self.nonce_seconds:
            return self._show(first) if first.visible else self.MESSAGE_DELETED
        message = Message(self._new_id(), text, flags=body.get("flags", 0), author=BOT_ID)
        self.posts.append(message)
        self._nonces[nonce] = (message, time.time())
        return self._show(message)

    @route("GET", _MESSAGES, "list")
    def _list(self, request, channel_id):
        limit = int(request.query.get("limit", 50))
        require(1 <= limit <= 100, f"limit {limit}")
        shown = [each for each in self.posts + self.others if each.visible]
        shown.sort(key=lambda each: int(each.id))
        if after := request.query.get("after"):
            shown = [each for each in shown if int(each.id) > int(after)][:limit]
        page = [_json(each) for each in shown[::-1][:limit] if self.may_read_history]
        return self._refuse(request, channel_id) or Reply(200, page)

    @route("GET", _MESSAGES + r"/(\d+)", "message")
    def _any_message(self, request, channel_id, message_id):
        return self._refuse(request, channel_id) or self._read(self.posts + self.others, message_id)

    @route("PATCH", _MESSAGES + r"/(\d+)", "edit")
    def _change(self, request, channel_id, message_id):
        return self._refuse(request, channel_id) or self._rewrite(request, message_id)

    @route("DELETE", _MESSAGES + r"/(\d+)", "delete")
    def _delete_own(self, request, channel_id, message_id):
        return self._refuse(request, channel_id) or self._remove(message_id)

    def _refuse(self, request, channel_id=None):
        _require_agent(request)
        if request.headers.get("Authorization") != f"Bot {BOT_TOKEN}":
            return self.BAD_TOKEN
        return self.UNKNOWN_CHANNEL if channel_id not in (None, self.channel_id) else None


def _json(message):
    author = {"id": message.author}
    return {"id": message.id, "content": message.title, "author": author}


def _require_agent(request):
    agent = request.headers.get("User-Agent", "")
    require(re.fullmatch(r"DiscordBot \(\S+, \S+\)", agent), f"User-Agent {agent}")


def _text_of(request):
    body = request.json()
    require(body.get("allowed_mentions") == {"parse": []}, "mentions are allowed")
    text = body["content"]
    require(text.strip() and len(text.encode("utf-16-le")) <= 4000, f"{len(text)} characters")
    return text
