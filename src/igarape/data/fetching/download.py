"""One file, or one reply of an API, whole and known to be data."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import httpx

from igarape.core.errors import DataError
from igarape.core.text import Label, text
from igarape.data.fetching.connection import check_reply, open_client
from igarape.data.fetching.fetched import Progress
from igarape.data.fetching.replies import OPENING, has_its_end, not_data, only_a_page
from igarape.data.fetching.web import Setback, Web, header_date, server_time
from igarape.storage.raw import RawStore, Snapshot

_TIMEOUT = httpx.Timeout(120, connect=15)
_ANSWERED_BY = "answered-by"


@dataclass(kw_only=True)
class Downloader(Web):
    """All that a portal needs: it keeps files in the raw store, and calls APIs."""

    raw: RawStore

    def download(self, url: str, address: str, name: str) -> Snapshot:
        """Keep the file at `url`, asking the server to send it only if it has changed."""
        self.progress(str(text("Asking for {name}", name=name)))
        last, validators = self.raw.recall(address) or (None, {})
        answered_by = validators.pop(_ANSWERED_BY, None)
        keep = partial(self._keep, address, name, [])

        def keep_if_changed(response: httpx.Response) -> Snapshot:
            if response.status_code != 304:
                return keep(response)
            if last is not None and _fingerprint(response) == answered_by:
                return replace(last, name=name)
            # A redirect now leads to another file, of which "unchanged" says nothing.
            return self.get(url, address, keep)

        return self.get(url, address, keep_if_changed, validators)

    def get_json(self, url: str, name: Label, advice: Label) -> Any:
        """Return an API's reply. `advice` says what to do about one that is not JSON."""

        def parse(response: httpx.Response) -> Any:
            body = b"".join(self.chunks(response, url, name))
            check_reply(response, body[:OPENING])
            try:
                return json.loads(body)
            except (ValueError, RecursionError):
                if body.lstrip().startswith((b"{", b"[")):
                    raise Setback(text("the reply was cut off, or is broken JSON")) from None
                raise DataError(
                    text(
                        "{url}: the server sent something other than JSON{quoted}. {advice}",
                        url=url,
                        quoted=self.quoted(body),
                        advice=advice,
                    )
                ) from None

        return self.get(url, url, parse)

    def _keep(self, address: str, name: str, sizes: list[int], response: httpx.Response) -> Snapshot:
        """`sizes` holds those of the earlier attempts whose end was in doubt."""
        with self.raw.receiving() as arrival:
            with arrival.open("wb") as output:
                output.writelines(self.chunks(response, address, name))
            with arrival.open("rb") as stream:
                opening = stream.read(OPENING)
            check_reply(response, opening)
            if found := not_data(opening, response.headers.get("content-type", ""), name):
                raise DataError(
                    text(
                        "{address}: the server sent {found}{quoted} in place of data. If the portal is down, try "
                        "again later; else check that this is the address of the file itself.",
                        address=address,
                        found=found,
                        quoted=self.quoted(opening),
                    )
                )
            if "next" in response.links:
                raise only_a_page(address)
            ended = has_its_end(arrival)
            if ended is False:
                raise Setback(text("the download was cut off"))
            if ended is None and _end_is_in_doubt(response):
                sizes.append(arrival.stat().st_size)
                if sizes[-1] < max(sizes) or sizes.count(sizes[-1]) < 2:
                    raise Setback(text("the server declares no length, and the download may have been cut off"))
            snapshot = self.raw.adopt(arrival, name, address)
        self.raw.remember(snapshot, _validators(response))
        return snapshot


@contextmanager
def connect(limit: int, progress: Progress, raw: RawStore) -> Iterator[Downloader]:
    # Both libraries log whole URLs, secrets included.
    loggers = [logging.getLogger(name) for name in ("httpx", "httpcore.http11")]
    silence = logging.Filter("nothing")
    with open_client(headers={"Cache-Control": "max-age=0"}, timeout=_TIMEOUT, follow_redirects=True) as client:
        for logger in loggers:
            logger.addFilter(silence)
        try:
            yield Downloader(client, limit, progress, raw=raw)
        finally:
            for logger in loggers:
                logger.removeFilter(silence)


def _end_is_in_doubt(response: httpx.Response) -> bool:
    """With neither a length nor chunks, a lost connection looks like the end. Only a second download can tell."""
    return "content-length" not in response.headers and "transfer-encoding" not in response.headers


def _validators(response: httpx.Response) -> dict[str, str]:
    """A date is trusted only once its second has passed: the file could still change within it."""
    modified = header_date(response, "last-modified")
    asking = {}
    if (tag := response.headers.get("etag", "")) and tag.isascii():
        asking = {"If-None-Match": tag}
    elif modified is not None and (server_time(response) - modified).total_seconds() >= 1:
        asking = {"If-Modified-Since": response.headers["last-modified"]}
    return asking | {_ANSWERED_BY: _fingerprint(response)}


def _fingerprint(response: httpx.Response) -> str:
    """Stands for the URL that answered, which may hold a secret."""
    return hashlib.sha256(str(response.url).encode()).hexdigest()[:12]
