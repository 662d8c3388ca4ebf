"""Download with time-outs and retries, and cache only the replies that could be read."""

import hashlib
import logging
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from itertools import count
from pathlib import Path
from time import sleep
from typing import TypeVar
from urllib.parse import urlsplit

import pandas as pd

from stereoview.data.fetch.scope import now
from stereoview.errors import DataError, SettingError
from stereoview.extras import optional
from stereoview.fetching import Network
from stereoview.files import path_of, written_whole
from stereoview.folders import user_folder

log = logging.getLogger(__name__)

Reply = TypeVar("Reply")
Progress = Callable[[float], None]

CACHE_DAYS = 30  # even old records are corrected and reprocessed
_CACHE_FORMAT = "replies-1"
_LONGEST_WAIT = 120
_PASSING_FAULTS = (408, 429, 500, 502, 503, 504)
_UNREADABLE = (ValueError, LookupError, TypeError, EOFError, OSError, zlib.error)


class ServerError(DataError):
    """A request failed. `status` is HTTP's, and None where no usable reply came."""

    def __init__(self, reason: str, status: int | None = None, wait: float = 0) -> None:
        super().__init__(reason)
        self.status, self.wait = status, wait


class Client:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._downloader = optional("pooch", "fetch", "Downloading").HTTPDownloader(
            timeout=network.timeout, chunk_size=2**16, headers={"User-Agent": "stereoview"}
        )
        self._requests = optional("requests", "fetch", "Downloading")
        root = network.cache or user_folder("cache")
        self._folder = path_of(root) / _CACHE_FORMAT
        self.counts = {"downloaded": 0, "cached": 0}
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            for entry in self._folder.glob("reply-*"):
                with suppress(FileNotFoundError):  # another run removed it first
                    if (now() - _written(entry)).days >= CACHE_DAYS:
                        entry.unlink()
        except OSError as error:
            raise SettingError(
                f"Cannot keep a cache in {root}: {error.strerror}. Name a folder with --cache."
            ) from error

    def get(
        self,
        url: str,
        read: Callable[[Path], Reply],
        is_final: Callable[[Reply, pd.Timestamp], bool],
        download: Callable[[str, Path], None] | None = None,
    ) -> Reply:
        """A reply, as `read` gives it.

        Parameters
        ----------
        read
            Raises if the file is not a whole reply.
        is_final
            Whether a reply that came at the given time can no longer grow. No other is reused.
        download
            Fills the file, where one plain request does not.
        """
        suffix = ".gz" if url.endswith(".gz") else ""
        entry = self._folder / f"reply-{hashlib.sha256(url.encode()).hexdigest()[:32]}{suffix}"
        if entry.exists() and not self._network.refresh:
            with suppress(*_UNREADABLE):  # a damaged copy is downloaded again
                if is_final(reply := read(entry), _written(entry)):
                    self.counts["cached"] += 1
                    return reply

        def attempt() -> Reply:
            with written_whole(entry) as scratch:
                (download or self.download)(url, scratch)
                return readable(read, scratch)

        reply = self._retried(attempt, url)
        self.counts["downloaded"] += 1
        return reply

    def download(self, url: str, path: Path) -> None:
        """One request, with no cache and no retry."""
        faults = self._requests.exceptions
        try:
            self._downloader(url, path, None)
        except faults.HTTPError as error:
            with error.response as response:
                said = ""
                with suppress(faults.RequestException):
                    said = next(response.iter_content(4096), b"").decode(errors="replace")
            # ERDDAP explains itself as: Error { code=404; message="..."; }
            message = re.search(r'message="(.*)";', said, re.S)
            reason = (
                " ".join(message[1].replace('\\"', '"').split()) if message else response.reason
            )
            status, wait = response.status_code, response.headers.get("Retry-After", "")
            raise ServerError(
                f"HTTP {status}, {reason}", status, int(wait) if wait.isdecimal() else 0
            ) from error
        except faults.Timeout as error:
            raise ServerError(f"no reply within {self._network.timeout:g} s") from error
        except faults.SSLError as error:
            raise ServerError("no secure connection could be made") from error
        except faults.ChunkedEncodingError as error:
            raise ServerError("the download was cut off") from error
        except faults.ConnectionError as error:
            raise ServerError("the connection failed or stalled") from error
        except (faults.RequestException, ValueError) as error:
            raise ServerError(str(error), HTTPStatus.BAD_REQUEST) from error
        if not path.stat().st_size:
            raise ServerError("the reply was blank")

    def _retried(self, attempt: Callable[[], Reply], url: str) -> Reply:
        address = url.partition("?")[0]
        tries = count(1)
        while True:
            tried = next(tries)
            try:
                return attempt()
            except ServerError as error:
                reason = str(error).rstrip(".")
                passing = error.status is None or error.status in _PASSING_FAULTS
                if not passing or tried > self._network.retries or error.wait > _LONGEST_WAIT:
                    cure = (
                        "Check the connection and --server, raise --timeout, or try again later."
                        if passing
                        else "Check --server and what was asked of it."
                    )
                    raise ServerError(
                        f"Cannot fetch {address}: {reason}. {cure}", error.status
                    ) from error
                wait = max(error.wait, min(2 ** (tried - 1), _LONGEST_WAIT))
                log.warning("%s: %s. Trying again in %g s.", urlsplit(url).path, reason, wait)
                sleep(wait)


def readable(read: Callable[[Path], Reply], path: Path) -> Reply:
    """Read a download, and blame the server if that fails."""
    try:
        return read(path)
    except ServerError:
        raise
    except _UNREADABLE as error:
        with path.open("rb") as file:
            is_page = file.read(256).lstrip().startswith(b"<")
        raise ServerError(
            "a web page came in place of data" if is_page else "the reply is cut off or malformed"
        ) from error


def _written(path: Path) -> pd.Timestamp:
    return pd.Timestamp(path.stat().st_mtime, unit="s")
