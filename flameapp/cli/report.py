from pathlib import Path
from typing import Annotated, Literal

import typer

from flameapp.cli.progress import progress_bar
from flameapp.errors import FlameappError


def report(
    csv: Annotated[Path, typer.Argument(help="A result of analyze, monitor or the window.")],
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="One self-contained page.")] = None,
    heats: Annotated[Path | None, typer.Option(metavar="FILE", help="The table of heats, as .xlsx or .csv.")] = None,
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="An annotated MP4.")] = None,
    profile: Annotated[str | None, typer.Option(metavar="FILE", help="Judge it again by this profile's rules.")] = None,
    language: Annotated[Literal["en", "zh"] | None, typer.Option(help="The system's, if not given.")] = None,
) -> None:
    """Make a report, a table of heats or an annotated video from a saved result."""
    if not (html or heats or video):
        raise typer.BadParameter("give --html, --heats or --video")
    from flameapp.analysis.profile_file import load_profile
    from flameapp.analysis.review import Review
    from flameapp.files import check_target
    from flameapp.language import set_language, system_language
    from flameapp.outputs.annotated import write_video
    from flameapp.outputs.companion import companion_of
    from flameapp.outputs.events import events_of
    from flameapp.outputs.heat_files import edits_of, heat_table, read_edits, write_heats
    from flameapp.outputs.report import write_report
    from flameapp.outputs.stored import read_result

    set_language(language or system_language())
    stored, edits = read_result(csv), read_edits(edits_of(csv))
    review, source = stored.review, stored.open_video()
    if profile is not None:
        rules = load_profile(profile)
        if not (stored.can_rejudge and rules.measures_like(review.profile)):
            raise FlameappError(f"{profile} measures differently from how {csv} was made; analyse the video with it")
        review = Review(rules, review.timeline)
    if video and source is None:
        raise FlameappError(f"the video of {csv} is not at hand; put it beside the CSV")
    targets = list(filter(None, (html, heats, video)))
    for target in targets:
        check_target(target, [csv, companion_of(csv), events_of(csv), edits_of(csv), *stored.origin.files()])
    if html:
        write_report(review, edits, stored.origin, source, html)
    if heats:
        write_heats(heat_table(review, edits), heats)
    if video and source:
        with progress_bar(video.name, 1) as advance:
            write_video(source, review.timeline, stored.origin, slice(None), video, advance)
    print(f"Wrote {', '.join(map(str, targets))}")
