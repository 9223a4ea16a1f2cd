"""Finding two domains and their conditions in users' folders."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from dfm_lab.errors import ImageError
from dfm_lab.images.labels import in_words, picture_key, read_labels, spelt_alike
from dfm_lab.images.pictures import pictures_in, sub_folders
from dfm_lab.images.settings import ImageSettings

PAIRS = (("traina", "trainb"), ("source", "target"))
FACE2BITMOJI_LABELS = {"traina": "celeba_genders.npy", "trainb": "bitmoji_genders.npy"}

Labelled = dict[str, list[Path]]
"""A domain's pictures, by their condition's name."""


def some(names: Collection[object]) -> str:
    listed = list(names)
    return ", ".join(map(str, listed[:5])) + (f" and {len(listed) - 5:,} more" if len(listed) > 5 else "")


def find_domains(settings: ImageSettings, root: Path) -> tuple[Labelled, Labelled]:
    """The source and the target, with the same conditions in the same order."""
    folders = [root, Path(settings.target)] if settings.target else [root]
    for folder in folders:
        if not folder.is_dir():
            raise ImageError(f"There is no folder {folder}. Name a folder, or demo or face2bitmoji.")
    folders = folders if settings.target else _pair(root)
    attribute = settings.attribute
    sides = (
        _labelled(folders[0], settings.source_labels, attribute, settings.skip_unmatched),
        _labelled(
            folders[1],
            settings.target_labels,
            settings.target_attribute or attribute,
            settings.skip_unmatched,
        ),
    )
    word = attribute.lower().removeprefix("is_")
    names = {"yes": word, "no": f"not {word}"}
    source, target = ({names.get(value, value): files for value, files in side.items()} for side in sides)
    # An attribute that is true or false makes two conditions, even if nothing is labelled with one of them.
    both = names.values() if names.keys() & sides[0].keys() else ()
    conditions = sorted({*source, *target, *both})
    for folder, side in zip(folders, (source, target), strict=True):
        if empty := [f"“{name}”" for name in conditions if not side.get(name)]:
            has = some([f"“{name}”" for name, files in side.items() if files])
            raise ImageError(f"The condition {some(empty)} is empty in {folder.name}, which has {has}.")
    return {name: source[name] for name in conditions}, {name: target[name] for name in conditions}


def _pair(root: Path) -> list[Path]:
    """The two domains, in `root` or up to three folders below it."""
    level = [root]
    for _ in range(4):
        inside = {place: {path.name.lower(): path for path in sub_folders(place)} for place in level}
        found = [
            [named[a], named[b]] for named in inside.values() for a, b in PAIRS if {a, b} <= named.keys()
        ]
        if len(found) > 1:
            raise ImageError(
                f"{root} holds several data sets: {some([a.parent for a, _ in found])}. Name one."
            )
        if found:
            return found[0]
        level = [path for named in inside.values() for path in named.values()]
    raise ImageError(
        f"{root} has neither trainA and trainB nor source and target. "
        "For other folders, name the source's and then the target's."
    )


def _labelled(folder: Path, labels: str | None, attribute: str, skip_unmatched: bool) -> Labelled:
    files = pictures_in(folder)
    if not files:
        raise ImageError(f"There are no pictures in {folder}.")
    if file := Path(labels) if labels else _label_file(folder):
        return _matched(files, file, attribute, skip_unmatched)
    by_name: Labelled = {spelt_alike(inner.name): [] for inner in sub_folders(folder)}
    if loose := [path.name for path in files if path.parent == folder]:
        if not by_name:
            raise ImageError(
                f"{folder.name} has no labels. Put {folder.name}_attr.csv beside it, name its label file, "
                "or give it a sub-folder for each condition."
            )
        if not skip_unmatched:
            raise ImageError(f"In {folder.name}, {some(loose)} must go into a condition's sub-folder.")
    for path in files:
        if path.parent != folder:
            by_name[spelt_alike(path.relative_to(folder).parts[0])].append(path)
    return by_name


def _label_file(folder: Path) -> Path | None:
    """The file that goes by the folder's name or, for a flat folder, the one table in it or beside it."""
    beside = {path.name.lower(): path for path in folder.parent.iterdir()}
    name = folder.name.lower()
    for known in (f"{name}_attr.csv", f"{name}_attr.txt", FACE2BITMOJI_LABELS.get(name)):
        if known in beside:
            return beside[known]
    if sub_folders(folder):
        return None
    for files in (folder.iterdir(), beside.values()):
        tables = sorted(
            path
            for path in files
            if path.suffix.lower() in (".csv", ".tsv", ".txt")
            and not path.name.lower().startswith((".", "readme", "licen"))
            and not path.stem.lower().endswith("_attr")
        )
        if len(tables) > 1:
            raise ImageError(
                f"{folder.name}'s labels could be in {some([t.name for t in tables])}. Name the file."
            )
        if tables:
            return tables[0]
    return None


def _matched(files: list[Path], file: Path, attribute: str, skip_unmatched: bool) -> Labelled:
    labels = read_labels(file, attribute)
    keys = [picture_key(path.name) for path in files]
    if twice := {key for key, count in Counter(keys).items() if count > 1}:
        first = min(twice)
        alike = [path for path, key in zip(files, keys, strict=True) if key == first]
        raise ImageError(f"{file.name} cannot tell these pictures apart: {some(alike)}.")
    unlabelled = [path.name for path, key in zip(files, keys, strict=True) if key not in labels]
    unused = sorted(labels[key][0] for key in labels.keys() - set(keys))
    faults = [
        f"{what} {some(names)}"
        for what, names in (("has no row for", unlabelled), ("has a row but no picture for", unused))
        if names
    ]
    hopeless = len(unlabelled) == len(files)
    if hopeless or (faults and not skip_unmatched):
        advice = "" if hopeless else " To train on the rest, skip the unmatched ones (--skip-unmatched)."
        raise ImageError(f"{file.name} {', and '.join(faults)}.{advice}")
    values = {path: labels[key][1] for path, key in zip(files, keys, strict=True) if key in labels}
    words = in_words(set(values.values()))
    by_value: Labelled = {}
    for path, value in values.items():
        by_value.setdefault(words[value], []).append(path)
    return by_value
