"""How long a file should be. FFmpeg reads a cut-off AVI, Matroska or transport stream to its end without a word."""

from pathlib import Path

_MATROSKA, _MATROSKA_SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_TS_SYNC = b"\x47"
_TS_LAYOUTS = ((188, 0), (192, 4))  # packet size, and where its sync byte is


def promised_size(path: Path) -> int:
    """The size in bytes that the file's own structure calls for; 0 where it does not say."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(1024)
        for packet, sync in _TS_LAYOUTS:
            if head[sync::packet][:4] == _TS_SYNC * 4:
                whole = size - size % packet
                file.seek(whole + sync)
                return whole + packet if file.read(1) == _TS_SYNC else whole
    if head.startswith(b"RIFF"):
        stated = int.from_bytes(head[4:8], "little")
        return 0 if stated == 0xFFFFFFFF else stated + 8  # all ones: written as a stream
    start = head.find(_MATROSKA_SEGMENT) + 4
    if head.startswith(_MATROSKA) and 4 <= start < len(head) and head[start]:
        length = 9 - head[start].bit_length()  # a number's leading zeros give its length
        unknown = (1 << 7 * length) - 1
        stated = int.from_bytes(head[start : start + length]) & unknown
        return 0 if stated == unknown else start + length + stated
    return 0
