"""Every version of every source file, untouched and named by its content."""

import hashlib
import json
import re
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import Any

from igarape.core.errors import DataError
from igarape.core.text import text
from igarape.storage import verified
from igarape.storage.files import remove, rename, temporary, write_json

FORMAT = 1
CHUNK = 1 << 20
_WORTH_A_LOOK = 100 << 20
"""From this size, a file is not hashed before it is copied unless some kept one is just as large."""


@dataclass(frozen=True)
class Snapshot:
    """One version of one file. `retrieved` is when these bytes first came from this address."""

    digest: str
    name: str
    address: str
    retrieved: str
    size: int


@dataclass(frozen=True)
class RawStore:
    """Holds no absolute path, so that the workspace can move. Users may keep files of their own in `folder`."""

    folder: Path

    @property
    def kept(self) -> Path:
        return self.folder / "snapshots"

    def path(self, snapshot: Snapshot) -> Path:
        return self._content(snapshot.digest, snapshot.name)

    def is_intact(self, snapshot: Snapshot) -> bool:
        return self.path(snapshot).is_file() and verified.is_intact(self.path(snapshot), snapshot.digest, _digest_of)

    def verified(self, snapshot: Snapshot) -> Path:
        """Return the path of bytes that are about to be read, once they are known to be the ones that were kept."""
        if not self.is_intact(snapshot):
            raise DataError(
                text(
                    "{name}: the copy kept on {retrieved} is missing or damaged. Restore {path} from a backup, or "
                    "run the study again if the source still has that version.",
                    name=snapshot.name,
                    retrieved=snapshot.retrieved[:10],
                    path=self.path(snapshot),
                )
            )
        return self.path(snapshot)

    def keep_file(self, file: Path, name: str, address: str) -> Snapshot:
        """Copy a file in, unless a sound copy is here already. Comparing bytes is cheaper than hashing them again."""
        if (size := file.stat().st_size) < _WORTH_A_LOOK or any(each.size == size for each in self.snapshots()):
            copy = self._content(digest := _digest_of(file), name)
            if copy.is_file() and _same_bytes(file, copy):
                verified.note_intact(copy, digest)
                return self._record(digest, name, address)
        with closing(_chunks(file)) as chunks:
            return self.keep_bytes(chunks, name, address)

    def keep_bytes(self, chunks: Iterable[bytes], name: str, address: str) -> Snapshot:
        """Each chunk is hashed while it is written."""
        with self.receiving() as arrival, ThreadPoolExecutor(1) as thread:
            digest, hashing = hashlib.sha256(), thread.submit(lambda: None)
            with arrival.open("wb") as output:
                for chunk in chunks:
                    earlier, hashing = hashing, thread.submit(digest.update, chunk)
                    output.write(chunk)
                    earlier.result()
            hashing.result()
            return self.adopt(arrival, name, address, digest.hexdigest())

    @contextmanager
    def receiving(self) -> Iterator[Path]:
        """Give a path to write to. What is written there is thrown away unless it is passed to `adopt`."""
        self.kept.mkdir(parents=True, exist_ok=True)
        with temporary(self.kept) as arrival:
            yield arrival

    def adopt(self, arrival: Path, name: str, address: str, digest: str | None = None) -> Snapshot:
        """Move a whole file into place. `digest` is of the bytes as written, since their source may have changed."""
        digest = digest or _digest_of(arrival)
        copy = self._content(digest, name)
        with self._locked():  # Windows cannot replace a file that another run is reading
            if not (copy.is_file() and _same_bytes(arrival, copy)):
                rename(arrival, copy)
            verified.note_intact(copy, digest)
        return self._record(digest, name, address)

    def remember(self, snapshot: Snapshot, validators: dict[str, str]) -> None:
        """Note the latest download from an address, with the headers that ask whether it has changed since."""
        write_json(self._latest(snapshot.address), {"snapshot": asdict(snapshot), "validators": validators})

    def recall(self, address: str) -> tuple[Snapshot, dict[str, str]] | None:
        """Return what `remember` noted, provided that the bytes are still sound."""
        try:
            noted = _read_json(self._latest(address))
            snapshot, validators = Snapshot(**noted["snapshot"]), dict(noted["validators"])
        except (KeyError, TypeError):
            return None
        return (snapshot, validators) if self.is_intact(snapshot) else None

    def snapshots(self) -> list[Snapshot]:
        """Return every version, oldest first. Bytes that came from two addresses are listed twice."""
        recorded = filter(None, map(_read_snapshot, self.kept.glob("records/*.json")))
        present = [snapshot for snapshot in recorded if self.path(snapshot).is_file()]
        return sorted(present, key=lambda snapshot: (snapshot.retrieved, snapshot.address, snapshot.digest))

    def remove(self, digest: str) -> int:
        """Delete one version with its records, and return the bytes freed."""
        if not re.fullmatch(r"[0-9a-f]{64}", digest):
            raise ValueError(f"'{digest}' is not a digest")
        freed = 0
        with self._locked():
            for file in [*self.kept.glob(f"{digest}*"), *self.kept.glob(f"records/{digest}-*")]:
                freed += file.stat().st_size
                remove(file)
        return freed

    def _record(self, digest: str, name: str, address: str) -> Snapshot:
        record = self.kept / "records" / f"{digest}-{_key(address)}.json"
        first = _read_snapshot(record)
        size = self._content(digest, name).stat().st_size
        if first is None:
            with self._locked():
                now = datetime.now(UTC).isoformat(timespec="seconds")
                first = _read_snapshot(record) or Snapshot(digest, name, address, now, size)
                write_json(record, {"format": FORMAT, "snapshot": asdict(first)})
        return Snapshot(digest, name, address, first.retrieved, size)

    def _content(self, digest: str, name: str) -> Path:
        """The suffix lets people open the file. The rest of the name is the publisher's, and no safe path."""
        suffix = PurePosixPath(name).suffix.lower()
        return self.kept / (digest + suffix if re.fullmatch(r"\.[a-z0-9]{1,8}", suffix) else digest)

    def _latest(self, address: str) -> Path:
        return self.kept / "latest" / f"{_key(address)}.json"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock  # an unchanged file never gets here, and should not pay for the import

        with FileLock(self.kept / ".lock"):
            yield


def _key(address: str) -> str:
    return hashlib.sha256(address.encode()).hexdigest()[:16]


def _digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _chunks(file: Path) -> Generator[bytes, None, None]:
    with file.open("rb") as stream:
        yield from iter(partial(stream.read, CHUNK), b"")


def _same_bytes(one: Path, other: Path) -> bool:
    """`filecmp` would remember its answer by size and modification time."""
    with closing(_chunks(one)) as ones, closing(_chunks(other)) as others:
        return all(left == right for left, right in zip_longest(ones, others))


def _read_json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _read_snapshot(record: Path) -> Snapshot | None:
    try:
        return Snapshot(**_read_json(record)["snapshot"])
    except (KeyError, TypeError):
        return None
