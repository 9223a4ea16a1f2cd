"""Record the README's animation from the running page: python benchmarks/record_animation.py"""

import io
from pathlib import Path

from driver import Lab, chromium, server
from PIL import Image

FRAMES = 40


def main() -> None:
    with server() as (url, _), chromium() as browser:
        lab = Lab(browser, url, viewport={"width": 1240, "height": 700})
        lab.settle()
        lab.page.wait_for_selector(".backdrop .main-svg")
        frames = []
        for frame in range(FRAMES + 1):
            lab.scrub(frame / FRAMES)
            frames.append(
                Image.open(io.BytesIO(lab.page.locator(".panels:visible").screenshot())).convert("RGB")
            )
    # One palette for all frames keeps the still parts from flickering, and the file small.
    palette = frames[FRAMES // 2].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [500, *[80] * (FRAMES - 1), 1400]
    first.save(Path(__file__).parents[1] / "assets/demo.gif", append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
