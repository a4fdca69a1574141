"""Claude's Messages API, as strict as its documentation, with a tiny writer and reviewer inside."""

import base64
import io
import json
import random
import re
from collections import deque

from PIL import Image

from onetake.stories.claude.client import Claude
from onetake.stories.claude.settings import ClaudeSection
from tests.standins.server import Reply, StandIn, require, route

_MODELS = {
    f"claude-{name}"
    for name in ("sonnet-5-6", "opus-5-6", "fable-5-2", "sonnet-5-5", "opus-5-5", "haiku-5-5")
}
_PARAMETERS = {"model", "max_tokens", "system", "messages", "output_config"}
_KEYWORDS = {"type", "title", "description", "enum", "items", "minItems", "$ref", "$defs"}
_KEYWORDS |= {"properties", "required", "additionalProperties"}
_WORDS = re.findall(
    r"\w+",
    "amber birch cedar coral delta ember fable grove harbor ivory juniper kettle lemon maple "
    "nectar olive pebble quartz river saddle timber velvet willow yarrow zephyr meadow lantern",
)


def error(status, kind, message, *, code=None, headers=None):
    detail = {"type": kind, "message": message} | (
        {"details": {"error_code": code}} if code else {}
    )
    return Reply(status, {"type": "error", "error": detail}, headers or {})


def rate_limited(seconds):
    return error(429, "rate_limit_error", "Too many requests", headers={"retry-after": seconds})


OVERLOADED = error(529, "overloaded_error", "Overloaded")
SPEND_LIMIT = error(429, "rate_limit_error", "Limit reached", code="enforced_spend_limit_reached")


def stop(reason, text=None):
    """A fault: the reply ends for this reason, with this text in place of its own."""

    def fault(effect):
        reply = effect()
        reply.body["stop_reason"] = reason
        if reason == "refusal":
            reply.body["stop_details"] = {"type": "refusal", "category": "general_harms"}
        if text is not None:
            reply.body["content"] = [{"type": "text", "text": text}] if text else []
        return reply

    return fault


def say(answer):
    """A fault: a complete reply that holds this JSON."""
    return stop("end_turn", json.dumps(answer))


def prompt_of(request):
    content = request.json()["messages"][0]["content"]
    return "\n".join(block["text"] for block in content if block["type"] == "text")


def fence_of(request, tag):
    (body,) = re.findall(rf"<{tag}>(.*?)</{tag}>", prompt_of(request), re.S)
    return json.loads(body)


def images_of(request):
    content = request.json()["messages"][0]["content"]
    sources = (block["source"] for block in content if block["type"] == "image")
    return [Image.open(io.BytesIO(base64.b64decode(each["data"]))) for each in sources]


def _name(stand_in, request):
    schema = request.json()["output_config"]["format"]["schema"]
    return "review" if "score" in schema["properties"] else "script"


class ClaudeStandIn(StandIn):
    api_key = "sk-ant-stand-in"

    def __init__(self):
        super().__init__()
        self.models = set(_MODELS)
        self.without_effort = set()
        """Models that take no effort."""
        self.workspace = None
        """If set, the key is not tied to a workspace, and requests must name this one."""
        self.scores = [8]
        """One for each script in the order they come up for review. The last repeats."""
        self.drafts = deque()
        """Answers to the next script requests, in place of the built-in writer's."""
        self._reviewed = []
        self._written = 0

    @route("GET", r"/v1/models/([\w.-]+)", "model")
    def model(self, request, model):
        takes = {"supported": model not in self.without_effort}
        effort = takes | dict.fromkeys(("low", "medium", "high", "max"), takes)
        described = {"type": "model", "id": model, "capabilities": {"effort": effort}}
        return self._refusal(request, model) or Reply(200, described)

    @route("POST", "/v1/messages", _name)
    def messages(self, request):
        body = request.json()
        if refusal := self._refusal(request, body["model"]):
            return refusal
        _check_request(request)
        has_effort = "effort" in body["output_config"]
        require(has_effort != (body["model"] in self.without_effort), "effort must suit the model")
        answer = self._review(request) if request.name == "review" else self._script(request)
        content = [
            {"type": "thinking", "thinking": "", "signature": "c2lnbmVk"},
            {"type": "text", "text": json.dumps(answer)},
        ]
        usage = {"input_tokens": 2000, "output_tokens": 500, "cache_read_input_tokens": None}
        message = {"id": f"msg_{len(self.requests)}", "type": "message", "role": "assistant"}
        message |= {"model": body["model"], "content": content, "usage": usage}
        return Reply(200, message | {"stop_reason": "end_turn"})

    def _refusal(self, request, model):
        require("x-api-key" not in request.headers, "the key goes in Authorization")
        require(request.headers["anthropic-version"] == "2026-10-21", "wrong anthropic-version")
        if request.headers["Authorization"] != f"Bearer {self.api_key}":
            return error(401, "authentication_error", "invalid API key")
        if request.headers.get("anthropic-workspace-id") != self.workspace:
            return error(400, "invalid_request_error", "anthropic-workspace-id is required")
        if model not in self.models:
            return error(404, "not_found_error", f"model: {model}")
        return None

    def _script(self, request):
        if self.drafts:
            return self.drafts.popleft()
        self._written += 1
        facts = fence_of(request, "facts")
        words = random.Random(self._written).sample(_WORDS, 7)
        scene = {"headline": "At a glance", "emphasis": "", "keywords": ["city"]}
        scene |= {"finding": ""} if "findings" in facts else {"figure": "", "item": 0}
        hook = scene | {"kind": "text", "narration": " ".join(words[3:]).capitalize() + "."}
        said = hook["narration"]
        if "findings" in facts:
            # A short citation, since these videos are rendered in tests.
            finding = facts["findings"][0]
            citation = f"{{{finding['id']}.headline}}"
            said = finding["citations"].get(citation, "")
            hook |= {"kind": finding["scenes"][0], "finding": finding["id"]}
            hook["narration"] = f"{citation}."
        ending = words[:3] if len(said) > 16 else words[:5]
        closing = scene | {"kind": "closing", "narration": " ".join(ending).capitalize() + "."}
        return {
            "scenes": [hook, closing],
            "title": " ".join(words[:4]).capitalize(),
            "description": "A very short video.",
            "tags": ["daily"],
        }

    def _review(self, request):
        asked = request.json()["output_config"]["format"]["schema"]["properties"]
        audit = {"unsupported": []} if "unsupported" in asked else {}
        require(audit or images_of(request), "only a fact checker can do without frames")
        script = fence_of(request, "script")
        if script not in self._reviewed:
            self._reviewed.append(script)
        score = self.scores[min(self._reviewed.index(script), len(self.scores) - 1)]
        remarks = [] if score > 6 else ["The hook is weak."]
        return audit | {"remarks": remarks, "length": "fine", "score": score}


def _check_request(request):
    body = request.json()
    require(len(request.body) <= 32_000_000, "request too large")
    require(set(body) <= _PARAMETERS, f"rejected parameters: {set(body) - _PARAMETERS}")
    require(body["max_tokens"] >= 8000, "max_tokens leaves no room for thinking")
    require([each["role"] for each in body["messages"]] == ["user"], "one user turn, no prefill")
    output = body["output_config"]
    require(
        output.get("effort", "low") in ("low", "medium", "high", "xhigh", "max"), "unknown effort"
    )
    require(output["format"]["type"] == "json_schema", "unknown format")
    _check_schema(output["format"]["schema"])
    for block in body["messages"][0]["content"]:
        if block["type"] == "text":
            require(block["text"].strip(), "empty text block")
        else:
            require(block["source"]["media_type"] == "image/jpeg", "wrong media type")
            require(len(block["source"]["data"]) <= 10_000_000, "image too large")
    for image in images_of(request):
        image.load()
        require(image.format == "JPEG" and max(image.size) <= 2000, "not a JPEG of a fit size")


def _check_schema(schema):
    require(set(schema) <= _KEYWORDS, f"unsupported keywords: {set(schema) - _KEYWORDS}")
    require(schema.get("minItems", 0) <= 1, "minItems above 1")
    if schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, "objects must be closed")
        require(schema["properties"], "an object that allows no keys")
        require(set(schema["required"]) == set(schema["properties"]), "optional properties")
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in children + ([schema["items"]] if "items" in schema else []):
        _check_schema(child)


def client_for(stand_in, **settings):
    return Claude(
        ClaudeSection(**{"api_key": stand_in.api_key, "base_url": stand_in.url} | settings)
    )
