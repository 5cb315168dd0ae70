"""Runs a recording through the analyser on every core, with the records in order."""

import os
import queue
import threading
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress

import cv2

from flameapp.analysis.analyser import Analyser, Prepared
from flameapp.analysis.profile import Profile
from flameapp.analysis.record import Record
from flameapp.sources.base import Source

MAX_WORKERS = 6  # past this the one measuring thread is the limit


def analyse(
    source: Source, profile: Profile, detect_every: int | None = None, threads: int | None = None
) -> Generator[Record]:
    """Closing the generator stops and joins its threads. An error in any of them is raised here, in its turn."""
    cv2.setNumThreads(1)  # the pictures are small, and the cores are already busy
    return _records(source, Analyser(profile, detect_every, source.still), threads or os.cpu_count() or 1)


def _records(source: Source, analyser: Analyser, threads: int) -> Generator[Record]:
    if threads == 1:
        with closing(source.frames()) as frames:
            yield from map(analyser, frames)
        return
    workers = min(threads, MAX_WORKERS)
    ahead: queue.Queue[Future[Prepared] | BaseException | None] = queue.Queue(2 * workers + 2)
    stop = threading.Event()

    def read() -> None:
        try:
            with closing(source.frames()) as frames:
                for frame in frames:
                    if stop.is_set():
                        return
                    ahead.put(pool.submit(analyser.prepare, frame, analyser.due(frame)))
            ahead.put(None)
        except BaseException as error:
            ahead.put(error)

    with ThreadPoolExecutor(workers, "prepare") as pool:
        reader = threading.Thread(target=read, name="read", daemon=True)
        reader.start()
        try:
            while (item := ahead.get()) is not None:
                if isinstance(item, BaseException):
                    raise item
                yield analyser.finish(item.result())
        finally:
            stop.set()
            while reader.is_alive():
                with suppress(queue.Empty):
                    ahead.get_nowait()
                reader.join(0.005)
