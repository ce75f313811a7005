"""All that passes through the broker: JSON, with a version, and bytes in base64.

A task goes to whichever worker is free. The rest goes straight to one side's mailbox.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from scrapy.http import Headers

from siteinsight.browser.jobs import Rendered, RenderJob, Resource, ScriptRequest
from siteinsight.outcomes import Outcome
from siteinsight.reader.jobs import Job

# Raise it with any change to these classes, or to the reader's answer.
VERSION = 5
# RabbitMQ 4 takes 16 MiB.
MAX_BYTES = 15 * 1024 * 1024

HeaderLines = list[tuple[str, str]]


class TooLarge(Exception):
    pass


class Message(BaseModel):
    """In every version a message has these three keys."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    version: int = VERSION
    task: str = ""
    sender: str = ""


class FetchTask(Message):
    kind: Literal["fetch"] = "fetch"
    url: str = Field(pattern="^https?://")
    headers: HeaderLines
    proxy: str | None
    timeout: float
    max_size: int
    verify_certificates: bool
    # Whether the coordinator finds the site at a private address; None if all are allowed.
    site_is_private: bool | None
    # Besides HTML, the content types whose bodies are wanted.
    other_types: list[str]
    job: Job


class RenderTask(Message):
    kind: Literal["render"] = "render"
    page: RenderJob
    job: Job


class Working(Message):
    """Sent at once and then steadily, so that silence means that the task is lost."""

    kind: Literal["working"] = "working"


class Fetched(Message):
    kind: Literal["fetched"] = "fetched"
    status: int
    headers: HeaderLines
    body: bytes
    flags: list[str]
    latency: float | None
    answer: str | None
    # The `code_digest` of the reader that gave it.
    reader: str | None = None


class FetchFailed(Message):
    kind: Literal["fetch_failed"] = "fetch_failed"
    outcome: Outcome
    detail: str


class RenderDone(Message):
    kind: Literal["render_done"] = "render_done"
    rendered: Rendered
    answer: str | None


class Oversize(Message):
    """In place of a result that the broker would not carry."""

    kind: Literal["oversize"] = "oversize"


class Declined(Message):
    """The fault is the worker's, and not the page's."""

    kind: Literal["declined"] = "declined"
    reason: str


class Ask(Message):
    """A page being rendered wants something, and only the coordinator may fetch it."""

    kind: Literal["ask"] = "ask"
    number: str
    request: ScriptRequest


class Loaded(Message):
    kind: Literal["loaded"] = "loaded"
    number: str
    resource: Resource | None


Task = FetchTask | RenderTask
Result = Fetched | FetchFailed | RenderDone | Oversize | Declined
_Any = Task | Result | Working | Ask | Loaded
_ANY: TypeAdapter[_Any] = TypeAdapter(Annotated[_Any, Field(discriminator="kind")])


def encode(message: Message) -> bytes:
    text = message.model_dump_json().encode()
    if len(text) > MAX_BYTES:
        raise TooLarge
    return text


def decode(fields: Any) -> _Any:
    """Another version's message becomes a refusal. Raises `ValueError` if it is no message."""
    envelope = Message.model_validate(fields)
    if envelope.version == VERSION:
        return _ANY.validate_python(fields)
    reason = (
        f"its messages and the crawl's differ in version ({envelope.version} and {VERSION}); "
        "install the same SiteInsight on every machine."
    )
    return Declined(task=envelope.task, sender=envelope.sender, reason=reason)


def header_lines(headers: Headers) -> HeaderLines:
    return [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in headers.items()
        for value in values
    ]


def headers_of(lines: HeaderLines) -> Headers:
    headers = Headers()
    for name, value in lines:
        headers.appendlist(name.encode("latin-1"), value.encode("latin-1"))
    return headers
