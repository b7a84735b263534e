"""This module opens ZIP archives, Word and Excel files among them, and limits what they expand to."""

import io
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from app.readers.reading import OverLimit, Unreadable

MAX_MEMBERS = 100_000
_ENCRYPTED = 0x1
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


class ExpansionLimit:
    """This class counts the bytes that one file unpacks, together with the files inside it."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._taken = 0

    def take(self, member: ZipInfo) -> None:
        """Count a member before it is unpacked. zipfile inflates no more than its stated size."""
        if member.flag_bits & _ENCRYPTED:
            raise Unreadable("it is protected by a password. Unpack it first")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others are unpacked without a bound.
            raise Unreadable("it is packed with another method than Deflate. Unpack it first")
        self._taken += member.file_size
        if self._taken > self._max_bytes:
            raise OverLimit(f"it expands to over the limit of {self._max_bytes // 2**20:,} MB. Split it")


def open_archive(data: bytes, kind: str) -> ZipFile:
    try:
        archive = ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise Unreadable(f"it is not a sound {kind}, and may be cut off. Save it again") from None
    if len(archive.infolist()) > MAX_MEMBERS:
        raise OverLimit(f"it holds over the limit of {MAX_MEMBERS:,} files. Split it")
    return archive


def unpack(archive: ZipFile, member: ZipInfo, limit: ExpansionLimit) -> bytes:
    limit.take(member)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # Without a size, it would inflate all before it cuts.
    except _DAMAGE:
        raise Unreadable("it is damaged. Download or pack the archive again") from None
