"""What web/stage.js is told once, in the page and in an exported file alike."""

from pathlib import Path
from typing import Any

from dfm_lab.flow.methods import METHODS, compared
from dfm_lab.scenes.scene import MAX_CONDITIONS
from dfm_lab.scenes.swarms import SPREADS
from dfm_lab.viz import style

MAX_SWARMS = 6
WEB = Path(__file__).with_name("web")
THEME_CSS = "".join(
    f"{selector} {{ {' '.join(f'--{role}: {colour};' for role, colour in style.THEMES[name].items())} }}"
    for name, selector in (("light", ".stage, .room"), ("dark", ".dark :is(.stage, .room)"))
)


def stage_setup(on_terrain: bool) -> dict[str, Any]:
    return {
        "tab": "terrain" if on_terrain else "blobs",
        "onTerrain": on_terrain,
        "panels": compared(on_terrain),
        "methods": {
            key: {"label": method.label, "summary": method.summary, "avoids": method.avoids_collisions}
            for key, method in METHODS.items()
            if method.suits(on_terrain)
        },
        "maxConditions": MAX_SWARMS if on_terrain else MAX_CONDITIONS,
        "swarmSpreads": SPREADS,
        "style": {
            "colours": style.COLOURS,
            "markers": style.MARKERS,
            "timeColours": style.TIME_COLOURS,
            "groundColours": style.GROUND_COLOURS,
            "zoneColour": style.ZONE_COLOUR,
            "angles": style.ANGLES,
        },
    }
