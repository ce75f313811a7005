"""What a failed request or an unwelcome status means, in plain words."""

from http import HTTPStatus

from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from twisted.internet.error import ConnectError

from siteinsight.store.outcomes import Outcome, Verdict

NO_SUCH_HOST = "the host name does not resolve"
REFUSED = "the connection was refused"
BAD_CERTIFICATE = "its TLS certificate is not trusted for this name"
NO_TLS = "the TLS handshake failed"
TIMED_OUT = "it did not answer in time"
THROTTLING = frozenset({429, 503})
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Refused(exceptions.IgnoreRequest):
    """We chose not to make this request, or not to go on with it."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(detail)
        self.verdict: Verdict = (outcome, detail)


class FailedElsewhere(exceptions.DownloadFailedError):
    """A worker's request failed in a way that is worth a retry."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(detail)
        self.verdict: Verdict = (outcome, detail)


class Abandoned(exceptions.IgnoreRequest):
    """The crawl is stopping; the URL stays queued."""


class OutOfRequests(Abandoned):
    """`max_requests` is spent; what is under way may still finish."""


def verdict_of_status(status: int) -> Verdict:
    detail = f"HTTP {status} {_PHRASES.get(status, '')}".strip()
    if status in {401, 403, 407}:
        return Outcome.BLOCKED, detail
    if 300 <= status < 400:
        return Outcome.REDIRECT, f"{detail}, not followed"
    if status in THROTTLING:
        return Outcome.THROTTLED, detail
    return Outcome.HTTP_ERROR, detail


def verdict_of_error(error: BaseException) -> Verdict:
    if isinstance(error, Refused | FailedElsewhere):
        return error.verdict
    message = str(error)
    if isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in message:
        return Outcome.TOO_LARGE, "its body is over the size limit (see max_size)"
    if isinstance(error, exceptions.IgnoreRequest):
        return Outcome.EXCLUDED, message or "a downloader middleware dropped it"
    return Outcome.FAILED, _cause(error, message)


def _cause(error: BaseException, message: str) -> str:
    match error:
        case exceptions.CannotResolveHostError():
            return NO_SUCH_HOST
        case exceptions.DownloadConnectionRefusedError() | ConnectError():
            return REFUSED
        case exceptions.DownloadTimeoutError():
            return TIMED_OUT
        case TunnelError():
            return "the proxy refused to connect to it"
        case exceptions.ResponseDataLossError():
            return "the response broke off"
    if "certificate" in message.lower() or "VerificationError" in message:
        return BAD_CERTIFICATE
    if "SSL" in message:
        return NO_TLS
    if isinstance(error, exceptions.DownloadFailedError):
        return "the connection was closed without a valid answer"
    return f"the response could not be read ({type(error).__name__})"
