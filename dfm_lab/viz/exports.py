"""A comparison as a picture or a film."""

import io
import tempfile
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

import imageio_ffmpeg
import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

from dfm_lab.errors import LabError
from dfm_lab.scenes.scene import Scene
from dfm_lab.viz.plates import Plate, Styling
from dfm_lab.viz.sheet import RC, Sheet

REST_BEFORE, TRAVEL, REST_AFTER = 0.3, 3.6, 1.1
"""Seconds, as the page plays."""
PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none:diff_mode=rectangle"
FILMS = {
    ".mp4": (160, 30, "-pix_fmt yuv420p -crf 20 -preset veryfast -movflags faststart"),
    ".gif": (100, 20, f"-lavfi {PALETTE}"),
}
"""Each kind's dots per inch, frames a second, and options for ffmpeg."""


def still(scene: Scene, plates: Sequence[Plate], styling: Styling, suffix: str) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context(RC):
        sheet = Sheet(scene, plates, styling, dpi=200)
        sheet.move(styling.t)
        sheet.figure.savefig(file, format=suffix[1:])
    return file.getvalue()


def film(
    scene: Scene, plates: Sequence[Plate], styling: Styling, suffix: str
) -> Generator[float, None, bytes]:
    """Yield the progress after each frame, and return the file."""
    dpi, rate, options = FILMS[suffix]
    with matplotlib.rc_context(RC):
        sheet = Sheet(scene, plates, styling, dpi)
        canvas = FigureCanvasAgg(sheet.figure)
        for artist in sheet.moving:
            artist.set_animated(True)
        canvas.draw()
    scenery = canvas.copy_from_bbox(sheet.figure.bbox)
    seconds = np.arange(0, REST_BEFORE + TRAVEL + REST_AFTER, 1 / rate)
    times = ((seconds - REST_BEFORE) / TRAVEL).clip(0, 1)
    width, height = canvas.get_width_height()
    given = f"-v error -f rawvideo -pix_fmt rgba -s {width}x{height} -r {rate} -i - {options}"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"film{suffix}")
        # imageio's own writer ignores a failure at the end, and would pass on half a film.
        command = [imageio_ffmpeg.get_ffmpeg_exe(), *given.split(), str(file)]
        with suppress(BrokenPipeError), Popen(command, stdin=PIPE, stderr=DEVNULL) as ffmpeg:
            assert ffmpeg.stdin
            for frame, t in enumerate(times):
                if not frame or t != times[frame - 1]:
                    sheet.move(t)
                    canvas.restore_region(scenery)
                    for artist in sheet.moving:
                        sheet.figure.draw_artist(artist)
                ffmpeg.stdin.write(canvas.buffer_rgba())
                yield frame / len(times)
        if ffmpeg.returncode:
            raise LabError("ffmpeg could not write the film. The disk for temporary files may be full.")
        return file.read_bytes()
