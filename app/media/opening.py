"""Opens a media file, or says why it cannot be used, before any of it is decoded."""

import os
from pathlib import Path

import av
from av.container import InputContainer

from app.errors import UserError

SEGMENT = b"\x18\x53\x80\x67"  # the Matroska element that holds everything else


def open_file(path: Path) -> InputContainer:
    """Open by name alone: FFmpeg would otherwise read `:` as a protocol and `%` as a pattern."""
    try:
        if not path.is_file():
            raise UserError(f"There is no file at {path}.")
        with path.open("rb") as file:
            head, size = file.read(256), file.seek(0, os.SEEK_END)
            file.seek(max(size - 64, 0))
            tail = file.read()
    except PermissionError as error:
        raise UserError(f"You are not allowed to read {path}.") from error
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    if size == 0:
        raise UserError(f"{path} is empty.")
    if _stated_size(head) > size or _is_unfinished_gif(head, tail):
        raise _cut_short(path)
    options = {"protocol_whitelist": "file", "pattern_type": "none"}
    try:
        container = av.open(
            f"file:{path.resolve()}", container_options=options, metadata_errors="ignore"
        )
    except av.FFmpegError as error:
        if head[4:8] == b"ftyp":  # an MP4 or MOV, whose index comes last
            raise _cut_short(path) from error
        raise UserError(f"{path} is not a video or a picture, or it is damaged.") from error
    if "mov" in container.format.name and _indexed_size(container) > size:
        container.close()
        raise _cut_short(path)
    return container


def _cut_short(path: Path) -> UserError:
    return UserError(f"{path} is cut short. Copy or download it again.")


def _stated_size(head: bytes) -> int:
    """Of an AVI, WebP, Matroska or WebM file; 0 if it was written as a stream."""
    if head.startswith(b"RIFF") and head[4:8] != b"\xff" * 4:
        return int.from_bytes(head[4:8], "little")
    if head.startswith(b"\x1a\x45\xdf\xa3") and (field := head.partition(SEGMENT)[2]):
        length = 9 - field[0].bit_length()
        unknown = (1 << 7 * length) - 1
        return (int.from_bytes(field[:length]) & unknown) % unknown
    return 0


def _is_unfinished_gif(head: bytes, tail: bytes) -> bool:
    return head.startswith(b"GIF8") and b"\0;" not in tail and not tail.endswith((b"\0", b";"))


def _indexed_size(container: InputContainer) -> int:
    indices = (stream.index_entries for stream in container.streams)
    lasts = (index[len(index) - 1] for index in indices if len(index))
    return max((last.pos + last.size for last in lasts), default=0)
