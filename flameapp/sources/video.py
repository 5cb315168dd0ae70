"""Video files, through PyAV."""

import bisect
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer

from flameapp.errors import DamagedSourceError, SourceError
from flameapp.sources.base import DEFAULT_FPS, Recording
from flameapp.sources.clock import FrameClock
from flameapp.sources.containers import promised_size
from flameapp.sources.frame import MAX_SIDE, Frame, Landmark

LANDMARK_SPACING = 8  # frames; in MJPEG every frame is a key frame
MAX_DECODER_THREADS = 8  # each holds whole frames
MAX_STRAY_BYTES = 1 << 18
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would play a text file as a video of its letters


class VideoFile(Recording):
    def __init__(self, path: Path, fps: float | None = None, threads: int | None = None) -> None:
        self.path, self.name = path, path.name
        self._fps = fps
        self._threads = threads or min(MAX_DECODER_THREADS, (os.cpu_count() or 1) + 1)
        with self._open() as container:
            stream = _video_stream(container)
            self.created = _creation_time(container)
            if stream.duration and stream.time_base:
                self.duration_s = float(stream.duration * stream.time_base)
            elif container.duration:
                self.duration_s = container.duration / av.time_base

    def _open(self) -> InputContainer:
        try:
            # An absolute path is never taken for a URL, and the whitelist keeps a playlist off the network.
            options = {"protocol_whitelist": "file"}
            container = av.open(str(self.path.absolute()), metadata_errors="replace", container_options=options)
        except PermissionError as error:
            raise SourceError(f"{self.path}: no permission to read it") from error
        except (av.FFmpegError, OSError) as error:
            raise SourceError(f"{self.path}: {_why_unreadable(self.path)}") from error
        try:
            if container.format.name in _TEXT_FORMATS or not container.streams.video:
                raise SourceError(f"{self.path}: it holds no video")
            stream = _video_stream(container)
            if stream.codec_context is None:
                raise SourceError(f"{self.path}: there is no decoder for its video")
            if stream.disposition & av.stream.Disposition.attached_pic:
                raise SourceError(f"{self.path}: it holds no video, only a cover picture")
            if max(stream.width, stream.height) > MAX_SIDE:
                raise SourceError(f"{self.path}: its picture is past the limit of {MAX_SIDE} px a side")
        except SourceError:
            container.close()
            raise
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = self._threads
        return container

    def frames(self) -> Generator[Frame]:
        with self._open() as container:
            stream = _video_stream(container)
            raw = bool(_flags(container) & av.format.Flags.no_timestamps)
            rate = self._fps or (DEFAULT_FPS if raw else float(stream.guessed_rate or DEFAULT_FPS))
            clock = FrameClock(1 / rate)
            reader = _Reader(container)
            frame, landmark, broke_at = None, None, None
            for index, picture in enumerate(reader.pictures(reader.packets())):
                ticks = None if raw else picture.best_effort_timestamp
                time_s = clock.tick(None if ticks is None else float(ticks * (stream.time_base or 0)))
                place = reader.place_of(picture)
                is_new = place is not None and (landmark is None or index >= landmark.frame + LANDMARK_SPACING)
                landmark = Landmark(index, *place) if place and is_new else landmark
                frame = Frame(index, time_s, picture, landmark=landmark if is_new else None)
                if reader.damaged and broke_at is None:
                    broke_at = frame
                yield frame
            if frame is None:
                raise SourceError(f"{self.path}: no frame of it can be decoded")
            if reader.cut_off(self.path):
                raise DamagedSourceError(f"{self.path} is cut off after frame {frame.index}, at {frame.time_s:.2f} s")
            if broke_at is not None:
                raise DamagedSourceError(
                    f"{self.path} is damaged near frame {broke_at.index}, at {broke_at.time_s:.2f} s"
                )

    def frames_from(self, index: int, landmarks: Sequence[Landmark]) -> Generator[Frame]:
        # Seeking by time or number is inexact, so find a known key frame's very packet and count on from it.
        nearest = bisect.bisect_right(landmarks, index, key=lambda landmark: landmark.frame) - 1
        for landmark in [*(landmarks[i] for i in (nearest, nearest - 1) if i > 0), None]:
            with self._open() as container:
                reader = _Reader(container)
                pictures = reader.pictures(reader.packets()) if landmark is None else reader.pictures_from(landmark)
                found = False
                for number, picture in enumerate(pictures, landmark.frame if landmark else 0):
                    found = True
                    yield Frame(number, 0.0, picture)
                if found:
                    return


def _creation_time(container: InputContainer) -> datetime | None:
    try:
        created = datetime.fromisoformat(container.metadata.get("creation_time", "")).astimezone()
    except (ValueError, OverflowError, OSError):
        return None
    return created if 2001 <= created.year < 2200 else None  # a camera whose clock was never set says 1970


def _flags(container: InputContainer) -> av.format.Flags:
    return av.format.Flags(container.format.flags)


def _video_stream(container: InputContainer) -> av.VideoStream:
    best = container.streams.best("video")
    return best if isinstance(best, av.VideoStream) else container.streams.video[0]


def _why_unreadable(path: Path) -> str:
    with path.open("rb") as file:
        is_mp4 = file.read(8)[4:] == b"ftyp"
    return "this MP4 has no index; it was probably cut off while recording" if is_mp4 else "not a video or image file"


class _Reader:
    """Decodes past damage, and remembers that there was some."""

    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._stream = _video_stream(container)
        self._stream.codec_context.copy_opaque = True
        self._started = False
        self._last_packet_short = False
        self._stopped_at: int | None = None
        self.damaged = False

    def packets(self) -> Iterator[av.Packet]:  # type: ignore[type-arg]
        position = 0
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:
                    position = (packet.pos or position) + packet.size
                    self._last_packet_short = packet.is_corrupt
                    yield packet
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError for a stream that appears midway
            self._stopped_at = position

    def pictures(self, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:  # type: ignore[type-arg]
        decoder = self._stream.codec_context
        for packet in chain(packets, [None]):  # None flushes the frames that the decoder still holds
            if packet is not None and packet.is_keyframe and packet.pos is not None:
                packet.opaque = [packet.pos, packet.pts if packet.pts is not None else packet.dts]
            try:
                pictures = decoder.decode(packet)
            except av.FFmpegError:
                self.damaged |= self._started  # a recorder's file may well begin between two key frames
                continue
            for picture in pictures:
                self.damaged |= self._started and picture.is_corrupt
                self._started = True
                yield picture

    @staticmethod
    def place_of(picture: av.VideoFrame) -> tuple[int, int | None] | None:
        return tuple(picture.opaque) if picture.key_frame and picture.opaque else None  # type: ignore[arg-type,return-value]

    def pictures_from(self, landmark: Landmark) -> Iterator[av.VideoFrame]:
        """Nothing, if the seek does not lead to the landmark."""
        flags = _flags(self._container)
        by_byte = flags & (av.format.Flags.ts_discont | av.format.Flags.no_timestamps)
        try:
            if by_byte or landmark.ticks is None:
                self._container.seek(landmark.position, unsupported_byte_offset=True)
            else:
                self._container.seek(landmark.ticks, stream=self._stream)
        except av.FFmpegError:
            return
        packets = self.packets()
        first = next((packet for packet in packets if (packet.pos or 0) >= landmark.position), None)
        if first is None or first.pos != landmark.position or not first.is_keyframe:
            return
        pictures = self.pictures(chain([first], packets))
        for picture in pictures:  # an open group of pictures may begin with frames from before its key frame
            place = self.place_of(picture)
            if place is not None:
                if place[0] == landmark.position:
                    yield picture
                    yield from pictures
                return

    def cut_off(self, path: Path) -> bool:
        """Judged on bytes, since headers lie about length, and stray bytes after the last frame are no damage."""
        entries = self._stream.index_entries
        last = entries[len(entries) - 1] if len(entries) else None
        promised = max(promised_size(path), last.pos + last.size if last else 0)
        size = path.stat().st_size
        much_unread = self._stopped_at is not None and size - self._stopped_at > max(MAX_STRAY_BYTES, size / 5)
        return self._last_packet_short or promised > size or much_unread
