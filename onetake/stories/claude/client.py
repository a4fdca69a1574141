"""One structured, single-turn call to Claude."""

import base64
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import anthropic
import httpx2
from anthropic.types import ImageBlockParam, Message, ModelInfo, OutputConfigParam, TextBlockParam
from pydantic import BaseModel, ValidationError

from onetake.model.errors import InputError, OnetakeError, PermanentError, TransientError
from onetake.model.usage import Meter, Usage
from onetake.stories.claude.prices import dollars
from onetake.stories.claude.settings import ClaudeSection

_TIMEOUT = timedelta(minutes=4)
_MAX_TOKENS = 16_000  # Thinking counts too.
# A request that times out may still be billed, so it counts as this.
_LONGEST_REPLY = anthropic.types.Usage(input_tokens=0, output_tokens=_MAX_TOKENS)
_SERVICE = "https://api.anthropic.com"

Answer = TypeVar("Answer", bound=BaseModel)


class Declined(PermanentError):
    """Claude declined to answer."""


class UnusableReply(TransientError):
    """A reply came, and was paid for, but holds no valid answer."""


class Claude:
    def __init__(self, section: ClaudeSection) -> None:
        self._section = section
        self._workspace = section.workspace_id or anthropic.omit
        self._takes_effort: bool | None = None

    def ask(
        self,
        shape: type[Answer],
        *,
        purpose: str,
        system: str,
        content: Sequence[str | bytes],
        meter: Meter,
    ) -> Answer:
        """Sends text and JPEG images, once. Every reply is metered, usable or not."""
        key = self._key()
        meter.check()
        schema = anthropic.transform_schema(shape)
        output: OutputConfigParam = {"format": {"type": "json_schema", "schema": schema}}
        with self._client(key) as client:
            if self._sends_effort(client):
                output["effort"] = self._section.effort
            try:
                reply = client.messages.create(
                    model=self._section.model,
                    max_tokens=_MAX_TOKENS,
                    system=system,
                    messages=[{"role": "user", "content": [_block(part) for part in content]}],
                    output_config=output,
                    workspace_id=self._workspace,
                )
            except anthropic.APITimeoutError as error:
                if isinstance(error.__cause__, httpx2.ReadTimeout):
                    meter.record(self._usage(_LONGEST_REPLY, purpose))
                raise
        # The SDK passes on whatever a proxy or gateway answers with 200.
        if not isinstance(reply, Message) or not reply.usage:
            raise TransientError("The reply was cut off, or not Claude's. Check claude.base_url.")
        meter.record(self._usage(reply.usage, purpose))
        return _answer(reply, shape)

    def diagnose(self) -> str:
        """Checks the key and the model, at no cost."""
        with self._client(self._key()) as client:
            takes_effort = self._check_effort(self._model(client))
        note = "" if takes_effort else ", which takes no effort setting"
        return f"the key can use {self._section.model}{note}"

    def _model(self, client: anthropic.Anthropic) -> ModelInfo:
        return client.models.retrieve(self._section.model, workspace_id=self._workspace)

    def _sends_effort(self, client: anthropic.Anthropic) -> bool:
        if self._takes_effort is None:
            try:
                self._takes_effort = self._check_effort(self._model(client))
            except anthropic.APIStatusError as error:
                if _is_transient(error.status_code):
                    raise
                # A gateway may not describe its models. Any other cause fails the request too.
                return True
        return self._takes_effort

    def _check_effort(self, model: ModelInfo) -> bool:
        """Whether the model takes an effort. Raises if it does, but not the configured one."""
        effort = getattr(getattr(model, "capabilities", None), "effort", None)
        if effort is None:
            return True
        level = getattr(effort, self._section.effort)
        if effort.supported and not (level and level.supported):
            raise InputError(
                f'{self._section.model} does not take effort = "{self._section.effort}". '
                "Choose another under [claude]."
            )
        return bool(effort.supported)

    def _key(self) -> str:
        key = self._section.api_key.get_secret_value().strip() if self._section.api_key else ""
        if not key:
            raise InputError(
                "Claude needs a key: set ANTHROPIC_API_KEY, or api_key under [claude]. To work "
                'without one, give the pipeline writer = "template" and panel = "local".'
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError("The Claude key holds characters that no key has. Copy it again.")
        return key

    @contextmanager
    def _client(self, key: str) -> Iterator[anthropic.Anthropic]:
        client = anthropic.Anthropic(
            api_key=key,
            base_url=self._section.base_url or _SERVICE,
            max_retries=0,
            timeout=anthropic.Timeout(_TIMEOUT.total_seconds(), connect=10),
            open_telemetry=False,
        )
        # No argument turns off ANTHROPIC_CUSTOM_HEADERS, which may hold another tool's secrets.
        client._custom_headers = {}
        try:
            with client:
                yield client
        except anthropic.APIStatusError as error:
            raise self._classified(error, key) from None
        except anthropic.APIError as error:
            raise TransientError(f"Claude did not answer ({type(error).__name__}).") from None

    def _usage(self, used: anthropic.types.Usage, purpose: str) -> Usage:
        return Usage(
            model=self._section.model,
            purpose=purpose,
            input_tokens=used.input_tokens,
            output_tokens=used.output_tokens,
            cache_write_tokens=used.cache_creation_input_tokens or 0,
            cache_read_tokens=used.cache_read_input_tokens or 0,
            dollars=dollars(used, self._section),
        )

    def _classified(self, error: anthropic.APIStatusError, key: str) -> OnetakeError:
        status = error.status_code
        match error.body:
            case {"error": {"message": str(message)}}:
                detail = message.replace(key, "[key]")[:300]
            case _:
                detail = "no explanation"
        said = f"Claude answered {status} ({detail})."
        if (
            isinstance(
                error,
                anthropic.EnforcedSpendLimitReachedError | anthropic.ContractSpendLimitReachedError,
            )
            or status == 402
            or (status == 400 and ("API usage limits" in detail or "credit balance" in detail))
        ):
            return PermanentError(
                f"{said} Add credit or raise the spend limit in the Claude Console, then retry."
            )
        if _is_transient(status):
            wait = error.response.headers.get("retry-after", "")
            known = wait.isdecimal() and len(wait) < 6
            return TransientError(said, retry_after=timedelta(seconds=int(wait)) if known else None)
        # The service has no error code for this, only the header's name in its message.
        if "workspace" in detail.lower():
            return InputError(
                f"{said} Set workspace_id under [claude] to the ID that the Claude Console shows "
                "under Settings, Workspaces."
            )
        if status in (401, 403):
            return InputError(f"{said} Check ANTHROPIC_API_KEY, or api_key under [claude].")
        kind = InputError if status == 404 else PermanentError
        return kind(f"{said} Check the model, {self._section.model}, under [claude].")


def _is_transient(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500


def _block(part: str | bytes) -> TextBlockParam | ImageBlockParam:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    data = base64.b64encode(part).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": data}}


def _answer(reply: Message, shape: type[Answer]) -> Answer:
    if reply.stop_reason == "refusal":
        category = reply.stop_details and reply.stop_details.category
        raise Declined(
            f"Claude declined ({category or 'no reason given'}). Check the brief and the source."
        )
    if reply.stop_reason == "model_context_window_exceeded":
        raise PermanentError("The material is too long for Claude. Shorten the brief or source.")
    if reply.stop_reason != "end_turn":
        raise UnusableReply(f"Claude's reply stopped early ({reply.stop_reason}).")
    text = "".join(block.text for block in reply.content if block.type == "text")
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "reply"
        raise UnusableReply(f"Claude's reply was invalid ({place}: {first['msg']}).") from None
