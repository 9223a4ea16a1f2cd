"""Links: a cue as the part of an address after its #. docs/formats.md describes them.

Browsers keep that part to themselves, so a link has no length limit in the server and is in no log.
"""

import base64
import json
import zlib
from typing import Any
from urllib.parse import parse_qsl, urlencode

from dfm_app.cue import Cue, page_cue
from dfm_lab.errors import LabError
from dfm_lab.records import check_format
from dfm_lab.scenes.readers import PRESETS, load_scene
from dfm_lab.scenes.scene import Scene
from dfm_lab.scenes.shapes import Blob
from dfm_lab.scenes.terrain.sources import TERRAINS, load_terrain

FORMAT, VERSION = "dfm-lab-link", 1
MAX_DRAWING = 16_000
"""Characters that a packed scene may take. Mail and chat programs break longer links."""
MAX_UNPACKED = 1_000_000
TOO_LARGE = "Its scene was too large for a link. Ask for the scene's file, and use Open file."


def to_link(cue: Cue) -> str:
    """The link without its view, which the browser adds as it changes."""
    chosen = cue.settings.model_dump(exclude_defaults=True) | {"seed": cue.settings.seed}
    parts = {"v": VERSION, "tab": "terrain" if cue.scene.terrain else "blobs", **_scene_parts(cue)}
    return urlencode(parts | {"methods": ",".join(cue.methods), **chosen}, safe=",")


def holds_scene(link: str) -> bool:
    return "large" not in dict(parse_qsl(link))


def _scene_parts(cue: Cue) -> dict[str, Any]:
    scene = cue.scene
    if cue.named in PRESETS and scene == load_scene(cue.named):
        return {"scene": cue.named}
    numbers = sum(shape.points.size for shape in scene.all_shapes if not isinstance(shape, Blob))
    if numbers > MAX_DRAWING or (scene.terrain and cue.named not in TERRAINS):
        return {"large": 1}
    text = scene.model_copy(update={"terrain": None}).to_json().encode()
    drawing = base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip("=")
    if len(drawing) > MAX_DRAWING or len(text) > MAX_UNPACKED:
        return {"large": 1}
    return {"terrain": cue.named, "drawing": drawing} if scene.terrain else {"drawing": drawing}


def from_link(link: str) -> Cue:
    """A whole address, or the part after its #."""
    parts = dict(parse_qsl(link.rpartition("#")[2]))
    try:
        check_format({"format": FORMAT, "version": parts.pop("v", None)}, FORMAT, VERSION, LabError)
        if parts.pop("large", None):
            raise LabError(TOO_LARGE)
        parts.pop("tab", None)
        scene, named = _scene(*(parts.pop(name, None) for name in ("scene", "terrain", "drawing")))
        methods, view = parts.pop("methods", None), json.loads(parts.pop("view", "{}"))
        return page_cue(scene, named, methods and methods.split(","), parts, view)
    except LabError as error:
        raise LabError(f"Cannot open this link. {error}") from None
    except (ValueError, zlib.error, RecursionError):
        raise LabError("Cannot open this link. It is damaged; it may have been cut short.") from None


def _scene(preset: str | None, terrain: str | None, drawing: str | None) -> tuple[Scene, str | None]:
    """Only names are followed. A link must not reach the server's files."""
    for name, known in ((preset, PRESETS), (terrain, TERRAINS)):
        if name and name not in known:
            raise LabError(f"It names “{name:.40}”, which this lab does not have.")
    if not drawing:
        if not (named := preset or terrain):
            raise LabError("It holds no scene.")
        return load_scene(named), named
    packed = base64.urlsafe_b64decode(drawing + "==")
    document = json.loads(zlib.decompressobj().decompress(packed, MAX_UNPACKED))
    if terrain and isinstance(document, dict):
        document["terrain"] = load_terrain(terrain)
    return Scene.from_document(document), terrain
