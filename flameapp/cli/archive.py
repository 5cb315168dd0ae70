"""`flameapp analyze --out`."""

import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from flameapp.analysis.profile import Profile
from flameapp.archive.jobs import already_done, plan
from flameapp.archive.runners import run_here, run_on_cluster
from flameapp.archive.summary import write_summary
from flameapp.cli.progress import progress_bar
from flameapp.errors import FlameappError
from flameapp.files import check_folder


def analyze_archive(
    paths: Sequence[Path],
    out: Path,
    profile: Profile,
    detect_every: int | None,
    fps: float | None,
    threads: int | None,
    cluster: str | None,
) -> None:
    jobs = plan(paths, out, profile, detect_every, fps)
    if not jobs:
        raise FlameappError(f"there is no video in {', '.join(map(str, paths))}")
    check_folder(out)
    earlier = list(map(already_done, jobs))
    outcomes = [outcome for outcome in earlier if outcome]
    waiting = [job for job, outcome in zip(jobs, earlier, strict=True) if not outcome]
    with (
        suppress(KeyboardInterrupt),
        progress_bar("Analysing", len(jobs)) as advance,
        closing(run_on_cluster(waiting, cluster) if cluster else run_here(waiting, threads)) as running,
    ):
        for outcome in running:
            outcomes.append(outcome)
            advance(len(outcomes))
    counts = ", ".join(f"{count} {status}" for status, count in Counter(o.status for o in outcomes).items())
    print(f"{len(jobs)} recordings: {counts or 'none done'}. Wrote {write_summary(outcomes, out)}")
    faults = [outcome.fault for outcome in outcomes if outcome.fault]
    for fault in faults:
        print(fault, file=sys.stderr)
    if len(outcomes) < len(jobs):
        raise FlameappError("interrupted; run the same command again to go on")
    if faults:
        raise FlameappError(f"{len(faults)} of {len(jobs)} recordings have no whole result")
