"""What has been read from a folder, kept as an SQLite file in the user's cache folder."""

import hashlib
import io
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from stereoview.data.photos.record import Finder, Reading, Record
from stereoview.errors import DataError, SettingError
from stereoview.folders import user_folder

log = logging.getLogger(__name__)

VERSION = 1
_TABLES = f"""
    BEGIN;
    CREATE TABLE files (name BLOB PRIMARY KEY, digest TEXT, record BLOB);
    CREATE TABLE thumbnails (digest TEXT PRIMARY KEY, jpeg BLOB);
    CREATE TABLE boxes (key TEXT PRIMARY KEY, digest TEXT, boxes BLOB);
    CREATE TABLE faces (key TEXT PRIMARY KEY, features BLOB, crops BLOB);
    CREATE TABLE results (name TEXT PRIMARY KEY, inputs TEXT, result BLOB);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
_RECORD = msgspec.msgpack.Decoder(Record)


class DamagedIndexError(DataError):
    """It is made anew when the folder is next opened."""


class Index:
    """Every call has a connection of its own, so any thread may make one."""

    def __init__(self, folder: Path) -> None:
        name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:24]
        home = user_folder("cache") / "photos"
        self.path = home / f"{name}.sqlite"

    @contextmanager
    def updating(self) -> Iterator[None]:
        """One run at a time: a second waits, and then finds the work done."""
        lock = FileLock(self.path.with_suffix(".lock"))
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=1)
            except Timeout:
                log.warning("Waiting for another stereoview, which is reading the same folder.")
                lock.acquire()
        except OSError as error:
            raise self._unwritable(error.strerror) from error
        try:
            yield
        finally:
            lock.release()

    def _unwritable(self, reason: object) -> SettingError:
        return SettingError(
            f"Cannot keep the index in {self.path.parent}: {reason}. Make room there, or name "
            "another cache folder in XDG_CACHE_HOME."
        )

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as connection, connection:
                connection.execute("PRAGMA secure_delete = ON")  # a deleted photo leaves no copy
                yield connection
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
            if not code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise self._unwritable(error) from error
            self.path.unlink(missing_ok=True)
            raise DamagedIndexError(
                f"The index {self.path} was damaged or deleted. Open the folder again."
            ) from error

    def records(self) -> dict[str, Record]:
        """Those kept so far, by name. An index of another version is begun anew."""
        with self._connected() as connection:
            if connection.execute("PRAGMA user_version").fetchone()[0] == VERSION:
                rows = connection.execute("SELECT name, record FROM files")
                return {os.fsdecode(name): _RECORD.decode(record) for name, record in rows}
        self.path.unlink()
        with self._connected() as connection:
            connection.executescript(_TABLES)
        return {}

    def boxes(self) -> dict[str, bytes]:
        """Each picture's faces as float32 boxes, by `Finder.key`."""
        with self._connected() as connection:
            return dict(connection.execute("SELECT key, boxes FROM boxes"))

    def add(self, readings: dict[str, Reading], finder: Finder | None) -> None:
        """All of them, or none."""
        with self._connected() as connection:

            def put(table: str, *row: object) -> None:
                connection.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)

            for name, (record, thumbnail, faces) in readings.items():
                put("files", os.fsencode(name), record.digest, msgspec.msgpack.encode(record))
                put("thumbnails", record.digest, thumbnail)
                if finder and faces:
                    key = finder.key(record)
                    put("boxes", key, record.digest, faces.boxes.astype(np.float32).tobytes())
                    if len(faces.boxes):
                        put("faces", key, _packed(faces.features), _packed(faces.crops))

    def drop(self, names: Iterable[str], finder: Finder | None) -> None:
        """Forget these files, and all that no other file still needs."""
        with self._connected() as connection:
            rows = [(os.fsencode(name),) for name in names]
            connection.executemany("DELETE FROM files WHERE name = ?", rows)
            for table in ("thumbnails", "boxes"):
                connection.execute(
                    f"DELETE FROM {table} WHERE digest NOT IN (SELECT digest FROM files)"
                )
            if finder:
                connection.execute("DELETE FROM boxes WHERE NOT instr(key, ?)", (finder.version,))
            connection.execute("DELETE FROM faces WHERE key NOT IN (SELECT key FROM boxes)")

    def thumbnail(self, digest: str) -> bytes:
        return self._fetched("SELECT jpeg FROM thumbnails WHERE digest = ?", [digest])[0]

    def crops(self, keys: Iterable[str]) -> list[np.ndarray]:
        return [*map(_unpacked, self._fetched("SELECT crops FROM faces WHERE key = ?", keys))]

    def features(self, keys: Iterable[str]) -> list[np.ndarray]:
        return [*map(_unpacked, self._fetched("SELECT features FROM faces WHERE key = ?", keys))]

    def _fetched(self, query: str, keys: Iterable[str]) -> list[bytes]:
        with self._connected() as connection:
            rows = [connection.execute(query, (key,)).fetchone() for key in keys]
        if None in rows:
            raise DataError(
                "The pictures have changed since they were read. Open the folder again."
            )
        return [row[0] for row in rows]

    def result(self, name: str, inputs: str) -> np.ndarray | None:
        """What `keep` was last given under a name, if that was for the same inputs."""
        with self._connected() as connection:
            query = "SELECT result FROM results WHERE name = ? AND inputs = ?"
            row = connection.execute(query, (name, inputs)).fetchone()
        return _unpacked(row[0]) if row else None

    def keep(self, name: str, inputs: str, result: np.ndarray) -> None:
        with self._connected() as connection:
            row = name, inputs, _packed(result)
            connection.execute("REPLACE INTO results VALUES (?, ?, ?)", row)


def _packed(array: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()


def _unpacked(packed: bytes) -> np.ndarray:
    return np.load(io.BytesIO(packed))
