"""The platforms' faults. A request that is to fail draws evenly from those that fit it."""

import functools
import math
import threading
import time
from datetime import timedelta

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


class Platforms:
    def __init__(self, storm, machines, stand_ins, folder, *, rate):
        self._storm = storm
        self._machines = machines
        self._youtube, self._x, self._discord = stand_ins.values()
        self._folder = folder
        self._rate = rate
        self._late = set()
        menus = (self._youtube_faults, self._x_faults, self._discord_faults)
        for (name, stand_in), menu in zip(stand_ins.items(), menus, strict=True):
            stand_in.choose_fault = functools.partial(self._choose, name, stand_in, menu)

        # Where the real services vary, each round has its own kind.
        pick = storm.dice("habits").choice
        self._youtube.completion_status = pick((200, 201))
        self._youtube.misplaced_chunk_status = pick((308, 400, 503))
        self._youtube.placeholders = pick((False, True))
        self._youtube.repeats_entries = pick((False, True))
        self._x.page_size = pick((20, 100))
        self._x.processing = pick(([], ["succeeded"]))

    @property
    def still_working(self):
        """A request that its client gave up on is yet to take effect."""
        return bool(self._late)

    def events(self):
        """By how many slots go by for each."""
        return {self.expire_access_tokens: 50, self.revoke_consent: 100}

    def expire_access_tokens(self):
        self._storm.count("youtube: access tokens expire")
        self._youtube.expire_access_tokens()

    def revoke_consent(self):
        self._storm.count("youtube: consent is revoked")
        self._youtube.revoke()
        self._storm.later(3, self._youtube.section, self._folder)

    def _choose(self, name, stand_in, menu, request):
        if self._storm.over.is_set():
            return None
        dice = self._storm.dice(f"{name} {request.name}")
        changes = request.name in stand_in.changing_requests
        irreversible = request.name == stand_in.commit_request
        if dice.random() < self._rate / (1 if changes else _READS_FAIL_LESS):
            faults = self._network_faults(stand_in) | menu(request, dice)
            kind = dice.choice(list(faults))
            self._storm.count(f"{name}{', irreversible request' * irreversible}: {kind}")
            return faults[kind]
        if irreversible and dice.random() < _MACHINE_FAULTS:
            machines = self._machines
            strikes = (machines.kill, machines.freeze, machines.lock_ledger, machines.fail_ledger)
            return _then(dice.choice(strikes), request)
        return None

    def _network_faults(self, stand_in):
        error = getattr(stand_in, "SERVER_ERROR", google.BACKEND_ERROR)
        return {
            "request dropped": drop_request,
            "5xx, with no effect": answer(error),
            "effect, then reply dropped": drop_reply,
            "effect, then reply cut short": truncate_reply,
            "effect, then 5xx": answer_after_effect(error),
            "effect, then a hang": _then(time.sleep, REQUEST_TIMEOUT + 1),
            "effect after the client's timeout": self._take_effect_late,
        }

    def _take_effect_late(self, effect):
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
        family = pick(("x-rate-limit", "x-app-limit-24hour", "x-user-limit-24hour"))
        stops = (x.CREDITS_DEPLETED, x.OLD_CREDITS_DEPLETED, x.SPEND_CAP, x.OLD_SPEND_CAP)
        stops += (x.USAGE_CAPPED, x.UNAUTHORIZED, x.SUSPENDED, x.FORBIDDEN)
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
            effect()
            (post := self._x.posts[-1]).visible = False
        self._storm.later(8, setattr, post, "visible", True)

    def _discord_faults(self, request, dice):
        discord, pick = self._discord, dice.choice
        gone = discord.MESSAGE_DELETED if request.name == "edit" else discord.INVALID_MESSAGE
        return {
            "quota": answer(pick((discord.quota_reply(1), discord.html_quota_reply(1)))),
            "account stopped": answer(pick((discord.DEAD_WEBHOOK, discord.UNAUTHORIZED))),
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
