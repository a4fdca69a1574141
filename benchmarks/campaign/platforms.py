"""The platforms' faults. A request that is to fail draws evenly from those that fit it."""

import functools
import math
import threading
import time
from datetime import timedelta
from urllib.parse import parse_qs

from tests.servers import eventually
from tests.standins import youtube as google
from tests.standins.server import (
    answer,
    answer_after_effect,
    drop_reply,
    drop_request,
    truncate_reply,
)

REQUEST_TIMEOUT = 3
_READS_FAIL_LESS = 5
_MACHINE_FAULTS = 0.04
"""The share of irreversible requests after which the sender or the ledger is struck."""
_CONTAINER_SECONDS = 8
"""Stands for the day after which Instagram expires a container that was not published."""
_TOKEN_SECONDS = 30
"""Stands for the two hours that X's tokens last."""


class Platforms:
    def __init__(self, storm, machines, accounts, *, rate):
        self._storm = storm
        self._machines = machines
        self._youtube, self._x = accounts.youtube, accounts.x
        self._bluesky, self._instagram = accounts.bluesky, accounts.instagram
        self._discord = accounts.discord
        self._rate = rate
        self._late = set()
        for kind, stand_in in accounts.stand_ins.items():
            menu = getattr(self, f"_{kind}_faults")
            stand_in.choose_fault = functools.partial(self._choose, kind, stand_in, menu)
        self._x.token_seconds = _TOKEN_SECONDS

        # Where the real services vary, each round has its own kind.
        pick = storm.dice("habits").choice
        self._youtube.completion_status = pick((200, 201))
        self._youtube.misplaced_chunk_status = pick((308, 400, 503))
        self._youtube.placeholders = pick((False, True))
        self._youtube.repeats_entries = pick((False, True))
        self._x.page_size = pick((20, 100))
        self._x.processing = pick(([], ["succeeded"]))
        self._bluesky.wraps_jobs = pick((False, True))
        self._instagram.status_lag = pick((0, 1))

    @property
    def still_working(self):
        """A request that its client gave up on is yet to take effect, or to be listed."""
        return bool(self._late)

    def let_minutes_pass(self, announced):
        """Everything gets listed, and Discord forgets the nonces of these messages."""
        eventually(lambda: not self._late)
        for video in self._youtube.videos:
            video.unlisted_polls = 0
        with self._discord.lock:
            nonces = self._discord._nonces
            for nonce in [each for each in nonces if nonces[each][0].id in announced]:
                del nonces[nonce]

    def events(self):
        """By how many slots go by for each."""
        return {self.expire_access_tokens: 50, self.revoke_consent: 50}

    def expire_access_tokens(self):
        for kind, expire in {
            "youtube": self._youtube.expire_access_tokens,
            "x": self._x.expire_access_token,
            "bluesky": self._bluesky.expire_access_tokens,
        }.items():
            self._storm.count(f"{kind}: access tokens expire")
            expire()

    def revoke_consent(self):
        kind = self._storm.dice("revoke").choice(("youtube", "x"))
        self._storm.count(f"{kind}: consent is revoked")
        (self._youtube if kind == "youtube" else self._x).revoke()

    def _choose(self, name, stand_in, menu, request):
        self._hurry(name, request)
        if self._storm.over.is_set():
            return None
        dice = self._storm.dice(f"{name} {request.name}")
        rotates = (name, request.name) == ("x", "token")
        changes = rotates or request.name in stand_in.changing_requests
        irreversible = request.name == stand_in.commit_request
        if dice.random() < self._rate / (1 if changes else _READS_FAIL_LESS):
            faults = self._network_faults(stand_in) | menu(request, dice)
            kind = dice.choice(list(faults))
            part = ", irreversible request" * irreversible + ", token" * rotates
            self._storm.count(f"{name}{part}: {kind}")
            return self._storm.upset()(faults[kind]) if rotates else faults[kind]
        if self._rate and (irreversible or rotates) and dice.random() < _MACHINE_FAULTS:
            machines = self._machines
            strikes = (machines.kill, machines.freeze, machines.lock_ledger, machines.fail_ledger)
            return _then(dice.choice(strikes), request)
        return None

    def _hurry(self, name, request):
        """A round holds months of posts, so the platforms' clocks run fast too."""
        if (name, request.name) == ("bluesky", "login"):
            self._bluesky._logins.clear()
        elif (name, request.name) == ("instagram", "publish"):
            container = parse_qs(request.body.decode())["creation_id"][0]
            self._instagram.containers[container].expires_at = time.time() + _CONTAINER_SECONDS

    def _network_faults(self, stand_in):
        error = getattr(stand_in, "SERVER_ERROR", google.BACKEND_ERROR)
        return {
            "request dropped": drop_request,
            "5xx, with no effect": answer(error),
            "effect, then reply dropped": drop_reply,
            "effect, then reply cut short": truncate_reply,
            "effect, then 5xx": answer_after_effect(error),
            "effect, then a hang": _then(time.sleep, REQUEST_TIMEOUT + 1),
            "effect after the client's timeout": self.take_effect_late,
        }

    def take_effect_late(self, effect):
        self._late.add(thread := threading.current_thread())
        time.sleep(REQUEST_TIMEOUT + 2)
        reply = effect()
        self._late.remove(thread)
        return reply

    def _youtube_faults(self, request, dice):
        youtube, pick = self._youtube, dice.choice
        if request.name == "token":
            return {"invalid_grant": answer(google.INVALID_GRANT)}
        limits = (google.QUOTA_EXCEEDED, google.DAILY_LIMIT, google.DAILY_UPLOADS)
        limits += (google.RATE_LIMIT, google.USER_RATE_LIMIT, google.CHANNEL_UPLOAD_LIMIT)
        stops = (google.CHANNEL_SUSPENDED, google.INSUFFICIENT_PERMISSIONS, google.API_DISABLED)
        stops += (google.AUTH_ERROR, google.NO_CHANNEL)
        refusals = (google.INVALID_TITLE, google.FORBIDDEN)
        faults = {"quota": answer(pick(limits)), "account stopped": answer(pick(stops))}
        if request.name in ("start", "update", "thumbnail"):
            faults["refused"] = answer(pick((*refusals, google.VIDEO_NOT_FOUND)))
        if request.name in ("status", "chunk", "last_chunk"):
            faults["session expires"] = _expire(youtube.session_of(request), pick((404, 410)))
        if request.name in ("chunk", "last_chunk"):
            faults["half a chunk stored"] = _switched(youtube, partial_chunks=1)
        if request.name == "last_chunk":
            verdict = {"uploadStatus": pick(("failed", "rejected"))}
            vanishes = _switched(youtube, expire_on_completion=pick((404, 410)), listing_delay=3)
            faults |= {
                "final refusal": _switched(youtube, final_error=pick((*limits, *refusals))),
                "processing is slow": _switched(youtube, processing_polls=5),
                "processing stalls": _switched(youtube, processing_polls=math.inf),
                "processing fails": _switched(youtube, outcome=verdict),
                "effect, reply dropped, session expires, listed late": _unanswered(vanishes),
            }
        if request.name == "update":
            faults["kept private"] = _switched(youtube, keeps_private=True)
        return faults

    def _x_faults(self, request, dice):
        x, pick = self._x, dice.choice
        if request.name == "token":
            return {"quota": answer(x.quota_reply(2))}
        family = pick(("x-rate-limit", "x-app-limit-24hour", "x-user-limit-24hour"))
        stops = (x.CREDITS_DEPLETED, x.OLD_CREDITS_DEPLETED, x.SPEND_CAP, x.OLD_SPEND_CAP)
        stops += (x.USAGE_CAPPED, x.UNAUTHORIZED, x.SUSPENDED, x.NOT_ENROLLED, x.FORBIDDEN)
        faults = {
            "quota": answer(x.quota_reply(2, family)),
            "account stopped": answer(pick(stops)),
        }
        if request.name in ("append", "finalize", "status", "post"):
            faults["media expired"] = answer(x.INVALID_MEDIA)
        if request.name == "finalize":
            faults |= {
                "processing is slow": _switched(x, processing=["pending", "succeeded"]),
                "processing stalls": _switched(x, processing=["in_progress"]),
                "processing fails": _switched(x, processing=["pending", "failed"]),
            }
        if request.name == "post":
            faults |= {
                "refused": answer(pick((x.INVALID_TEXT, x.TOO_MANY_CASHTAGS, x.VIDEO_TOO_LONG))),
                "unclear error, with no effect": answer(pick((x.UNFAMILIAR, x.ERRORS_ONLY))),
                "effect, then 403 duplicate": answer_after_effect(x.DUPLICATE),
                "effect, reply dropped, listed late": self._list_late,
            }
        return faults

    def _list_late(self, effect):
        with self._x.lock:
            if (reply := effect()).status != 201:
                return reply
            (post := self._x.posts[-1]).visible = False
            self._late.add(post.id)
        self._storm.later(8, self._list, post)

    def _list(self, post):
        post.visible = True
        self._late.remove(post.id)

    def _bluesky_faults(self, request, dice):
        bluesky, pick = self._bluesky, dice.choice
        # Its limit on logins is left out, since no `resume` cuts that wait short.
        faults = {"account stopped": answer(pick((bluesky.DEACTIVATED, bluesky.TAKEN_DOWN)))}
        if request.name != "login":
            faults["quota"] = answer(bluesky.quota_reply(2))
        if request.name == "upload":
            faults |= {
                "quota": answer(bluesky.DAILY_LIMIT),
                "processing is slow": _switched(bluesky, processing=["encoding"]),
                "processing stalls": _switched(bluesky, processing=["stalled"]),
                "processing fails": _switched(bluesky, processing=[pick(("failed", "invalid"))]),
            }
        if request.name == "put":
            faults |= {
                "refused": answer(bluesky.INVALID_RECORD),
                "media expired": answer(bluesky.BLOB_NOT_FOUND),
                "session expires": answer(bluesky.EXPIRED_TOKEN),
            }
        return faults

    def _instagram_faults(self, request, dice):
        instagram, pick = self._instagram, dice.choice
        stops = (instagram.BAD_TOKEN, instagram.NO_PERMISSION, instagram.RESTRICTED)
        faults = {
            "quota": answer(pick((instagram.DAILY_CAP, instagram.RATE_LIMIT))),
            "account stopped": answer(pick(stops)),
        }
        if request.name == "start":
            faults |= {
                "refused": answer(pick((instagram.BAD_FORMAT, instagram.LONG_CAPTION))),
                "processing is slow": _switched(instagram, processing=["IN_PROGRESS", "FINISHED"]),
                "processing stalls": _switched(instagram, processing=["IN_PROGRESS"]),
                "processing fails": _switched(instagram, processing=["ERROR"]),
            }
        if request.name == "upload":
            faults["upload fails"] = answer(instagram.UPLOAD_FAILED)
        if request.name == "publish":
            faults |= {
                "not ready": answer(instagram.NOT_READY),
                "effect, then 403 spam": answer_after_effect(instagram.SUSPECTED_SPAM),
            }
        return faults

    def _discord_faults(self, request, dice):
        discord, pick = self._discord, dice.choice
        gone = discord.MESSAGE_DELETED if request.name == "edit" else discord.INVALID_MESSAGE
        return {
            "quota": answer(pick((discord.quota_reply(1), discord.html_quota_reply(1)))),
            "account stopped": answer(pick((discord.BAD_TOKEN, discord.MISSING_ACCESS))),
            "refused": answer(gone),
        }


def _then(action, argument):
    """Does something between a request's effect and its reply."""

    def fault(effect):
        reply = effect()
        action(argument)
        return reply

    return fault


def _unanswered(fault):
    return lambda effect: drop_reply(lambda: fault(effect))


def _switched(stand_in, **switches):
    """Throws the stand-in's switches for one request."""

    def fault(effect):
        with stand_in.lock:
            before = {name: getattr(stand_in, name) for name in switches}
            vars(stand_in).update(switches)
            reply = effect()
            vars(stand_in).update(before)
        return reply

    return fault


def _expire(video, status):
    def fault(effect):
        video.expired_status = status
        if not video.complete:
            video.created -= timedelta(days=7)
        return effect()

    return fault
