"""Runs a recording through the analyser on every core, with the records in order."""

import os
import queue
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import islice

import cv2

from flameapp.analysis.analyser import Analyser, Prepared
from flameapp.analysis.profile import Profile
from flameapp.analysis.record import Record
from flameapp.detection.detector import Detection
from flameapp.sources.base import Source

MAX_WORKERS = 6  # past this the one measuring thread is the limit
LOOK_AHEAD = 6  # frames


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
    with (
        ThreadPoolExecutor(workers, "prepare") as pool,
        closing(_preparing(source, analyser, pool, 2 * workers + 2)) as coming,
    ):
        yield from _finished(coming, analyser, pool)


def _preparing(source: Source, analyser: Analyser, pool: Executor, depth: int) -> Generator[Future[Prepared]]:
    """Decodes on a thread of its own. The source's error comes as the last future."""
    ahead: queue.Queue[Future[Prepared] | None] = queue.Queue(depth)
    stop = threading.Event()

    def read() -> None:
        try:
            with closing(source.frames()) as frames:
                for frame in frames:
                    if stop.is_set():
                        return
                    ahead.put(pool.submit(analyser.prepare, frame, analyser.due(frame)))
        except BaseException as error:
            failed: Future[Prepared] = Future()
            failed.set_exception(error)
            ahead.put(failed)
        ahead.put(None)

    reader = threading.Thread(target=read, name="read", daemon=True)
    reader.start()
    try:
        yield from iter(ahead.get, None)
    finally:
        stop.set()
        while reader.is_alive():
            with suppress(queue.Empty):
                ahead.get_nowait()
            reader.join(0.005)


def _finished(coming: Iterator[Future[Prepared]], analyser: Analyser, pool: Executor) -> Iterator[Record]:
    """While the frames before it are measured, the next look that the scene calls for runs on another core."""
    waiting: deque[Future[Prepared]] = deque()
    early: dict[int, Future[list[Detection]]] = {}
    while True:
        waiting.extend(islice(coming, LOOK_AHEAD - len(waiting)))
        if not waiting:
            return
        prepared = waiting.popleft().result()
        record = analyser.finish(prepared, early.pop(prepared.frame, None))
        if not early and (later := _next_look(waiting, analyser)) is not None and later.picture is not None:
            early[later.frame] = pool.submit(analyser.detect, later.picture)
        yield record


def _next_look(waiting: Iterable[Future[Prepared]], analyser: Analyser) -> Prepared | None:
    """The first frame that is ready and likely to want an added look, unless a regular look or a gap comes sooner."""
    for future in waiting:
        if not future.done() or future.exception():
            return None
        prepared = future.result()
        if prepared.picture is None or prepared.detections is not None:
            return None
        if analyser.expects_a_look(prepared.time_s):
            return prepared
    return None
