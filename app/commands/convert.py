"""allaprima convert"""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn
from typer import Argument

from app.commands import options
from app.commands.activity import Activity
from app.console import console
from app.errors import UserError
from app.files import check_writable
from app.media.pictures import is_picture
from app.media.sizes import Size
from app.pipeline.loading import load


@options.painting
def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A video or a picture.")],
    target: Annotated[
        Path, Argument(metavar="OUT", help=".mp4, .mov, lossless .mkv, .png or .jpg")
    ],
    asked: options.Asked,
) -> None:
    """Paint a file, keeping every frame, its timing and its sound."""
    from app.media.reader import Reader
    from app.media.writer import check_video_name
    from app.pipeline import conversion

    setup, controls = asked.setup(), asked.controls()
    options.check_prompts(controls, setup)
    if not is_picture(target):
        check_video_name(target)
    check_writable(target)
    with Reader(source) as reader:
        own_size, duration = next(reader.frames()).size, reader.duration
    if target.exists() and target.samefile(source):
        raise UserError(f"{target} is the input. Choose another name for the output.")

    size = _size(own_size, setup.size, target)
    stylizer = load(replace(setup, size=setup.size and size))
    if note := stylizer.note:
        console.print(note)
    stylizer.report = Activity()
    columns = "Painting", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with closing(stylizer), Progress(*columns, console=console) as progress:
        task = progress.add_task("", total=duration or None)
        frames = conversion.convert(
            source,
            target,
            stylizer,
            controls,
            size,
            lambda done: progress.update(task, completed=done),
        )
        progress.update(task, total=1, completed=1)
    if stylizer.note != note:
        console.print(stylizer.note)
    sharing = stylizer.sharing and f", {stylizer.sharing}"
    console.print(
        f"Painted {frames} frame{'s' * (frames != 1)} at {size} "
        f"with {stylizer.model} on {stylizer.backend}{sharing}."
    )
    print(target)


def _size(own: Size, asked: Size | None, target: Path) -> Size:
    from app.media.writer import size_in

    size = asked or own.at_most_hd()
    if size != own and not asked:
        console.print(f"Scaling {own} down to {size}. To keep its size, add --size {own}.")
    written = size if is_picture(target) else size_in(target, size)
    if written != size:
        console.print(f"H.264 needs even sides, so {size} becomes {written}. A .mkv keeps them.")
    return written
