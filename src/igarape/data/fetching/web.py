"""Asking a server for something, patiently."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

import httpx
import tenacity

from igarape.core.encodings import decoded
from igarape.core.errors import DataError
from igarape.core.text import Label, Text, joined, text
from igarape.data.fetching.connection import Obstacle, check_failure, check_reply
from igarape.data.fetching.fetched import Progress
from igarape.data.fetching.replies import OPENING, gist
from igarape.data.fetching.secrets import Secrets

T = TypeVar("T")

ATTEMPTS = 5
LONGEST_WAIT = 120
"""Seconds. A server that asks for a longer pause gets no further attempt in this run."""
_BACK_OFF = tenacity.wait_exponential(multiplier=0.5)
_PASSING_STATUSES = {202, 408, 425, 429}
_NO_CONNECTION = text("Check the connection and the address, or give local copies with --mirror.")
_LATER = text("Try again later.")


class Refusal(DataError):
    """The server's last answer, which was not the data."""

    def __init__(self, message: Text, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(Refusal):
    """The server failed in a way that may pass. `status` is 0 where it gave none."""


class Setback(Exception):
    """Something that another attempt may not meet."""

    def __init__(self, reason: Text, advice: Text = _LATER, wait: float = 0, status: int | None = None) -> None:
        super().__init__(reason)
        self.advice = advice
        self.wait = wait
        self.status = status


@dataclass
class Web:
    """One run's connection. Each request has an `address`: its URL as it may be shown and kept."""

    client: httpx.Client
    limit: int
    progress: Progress
    secrets: Secrets = field(default_factory=Secrets)

    def send_only_to(self, url: str, header: str, value: str) -> None:
        """Add a header for one scheme, host and port. The hook also sees redirects, which inherit headers."""
        trusted = httpx.URL(url)

        def sign(request: httpx.Request) -> None:
            request.headers.pop(header, None)
            if (request.url.scheme, request.url.netloc) == (trusted.scheme, trusted.netloc):
                request.headers[header] = value

        self.client.event_hooks["request"].append(sign)

    def get(
        self, url: str, address: str, take: Callable[[httpx.Response], T], headers: Mapping[str, str] | None = None
    ) -> T:
        """Return what `take` makes of a good reply. Like the network, it may raise `Setback` to try again."""

        def announce(state: tenacity.RetryCallState) -> None:
            said = text(
                "{address}: {reason}; again in {seconds:.0f} s",
                address=address,
                reason=_setback(state),
                seconds=state.upcoming_sleep,
            )
            self.progress(str(self.secrets.conceal_in(said)))

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, Setback) and error.wait <= LONGEST_WAIT),
            wait=lambda state: max(_BACK_OFF(state), _setback(state).wait),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            before_sleep=announce,
            reraise=True,
        )
        try:
            return retrying(self._attempt, url, address, take, headers)
        except Setback as setback:
            message = self.secrets.conceal_in(_failure(address, setback, setback.advice))
            raise (Unavailable if setback.wait <= LONGEST_WAIT else Refusal)(message, setback.status or 0) from None
        except Obstacle as obstacle:
            raise type(obstacle)(self.secrets.conceal_in(joined(address, obstacle, by=": "))) from None

    def chunks(self, response: httpx.Response, address: str, name: Label) -> Iterator[bytes]:
        """Give the body as it arrives, within the limit."""
        declared = int(response.headers.get("content-length", 0))
        self.check_size(declared, address)
        received = 0
        for chunk in _body(response):
            received += len(chunk)
            self.check_size(received, address)
            self.progress(str(_downloading(name, response.num_bytes_downloaded, declared)))
            yield chunk

    def check_size(self, size: int, address: str) -> None:
        if size > self.limit:
            raise DataError(
                text(
                    "{address}: the download is over {limit:,} bytes, the limit. To allow it, raise "
                    "source.limits.download.",
                    address=address,
                    limit=self.limit,
                )
            )

    def quoted(self, body: bytes) -> str:
        """Return a reply's first words in brackets, for a message. Servers repeat the keys that they refuse."""
        words = gist(self.secrets.conceal(decoded(body[:OPENING])[0]))
        return f" ('{words}')" if words else ""

    def _attempt(
        self, url: str, address: str, take: Callable[[httpx.Response], T], headers: Mapping[str, str] | None
    ) -> T:
        try:
            with self.client.stream("GET", url, headers=headers) as response:
                if response.status_code not in (200, 203) and not (response.status_code == 304 and headers):
                    raise self._complaint(response, address)
                return take(response)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects, UnicodeError) as error:
            problem = self.secrets.conceal(str(error)).rstrip(".")
            raise DataError(
                text(
                    "{address}: this address cannot be followed ({problem}). Check it in a browser.",
                    address=address,
                    problem=problem,
                )
            ) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            check_failure(error)
            raise Setback(text("no connection could be made ({error})", error=error), _NO_CONNECTION) from None
        except httpx.HTTPError as error:
            raise Setback(
                text("the download was cut off ({error})", error=str(error) or type(error).__name__)
            ) from None

    def _complaint(self, response: httpx.Response, address: str) -> Exception:
        status, opening = response.status_code, next(response.iter_bytes(OPENING), b"")
        check_reply(response, opening)
        answer = text(
            "the server answered {status}{quoted}",
            status=f"{status} {httpx.codes.get_reason_phrase(status)}".strip(),
            quoted=self.quoted(opening),
        )
        if status in _PASSING_STATUSES or status >= 500:
            if wait := _retry_after(response):
                answer = text("{answer} and asks for a pause of {seconds:,.0f} s", answer=answer, seconds=wait)
            return Setback(answer, wait=wait, status=status)
        locked = status in (401, 403)
        advice = text("Check the key, and that the data is public.") if locked else text("Check the address.")
        return Refusal(_failure(address, answer, advice), status)


def _body(response: httpx.Response) -> Iterator[bytes]:
    """httpx takes a gzip stream that lacks its end for a whole one."""
    if response.headers.get("content-encoding", "").lower() != "gzip":
        yield from response.iter_bytes()
        return
    unpacking = zlib.decompressobj(wbits=31)
    with suppress(zlib.error):
        yield from map(unpacking.decompress, response.iter_raw())
    if not unpacking.eof:
        raise Setback(text("the download was cut off"))


def _failure(address: str, reason: Text | Setback, advice: Text) -> Text:
    return text("{address}: {reason}. {advice}", address=address, reason=reason, advice=advice)


def _downloading(name: Label, received: int, declared: int) -> Text:
    """The sizes are in bytes. `declared` is 0 where the server gave none."""
    if declared:
        return text(
            "Downloading {name}: {done:,.1f} of {total:,.1f} MB", name=name, done=received / 1e6, total=declared / 1e6
        )
    return text("Downloading {name}: {done:,.1f} MB", name=name, done=received / 1e6)


def header_date(response: httpx.Response, name: str) -> datetime | None:
    try:
        timestamp = parsedate_to_datetime(response.headers.get(name, ""))
    except ValueError:
        return None
    return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)


def server_time(response: httpx.Response) -> datetime:
    return header_date(response, "date") or datetime.now(UTC)


def _retry_after(response: httpx.Response) -> float:
    written = response.headers.get("retry-after", "").strip()
    if written.isdecimal():
        return float(written)
    until = header_date(response, "retry-after")
    return max((until - server_time(response)).total_seconds(), 0) if until else 0


def _setback(state: tenacity.RetryCallState) -> Setback:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, Setback)
    return error
