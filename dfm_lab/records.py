"""Frozen, validated records whose validation errors read as plain sentences."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, ConfigDict, ValidationError

from dfm_lab.errors import LabError


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, arbitrary_types_allowed=True)


@contextmanager
def plain_errors(error: type[LabError]) -> Iterator[None]:
    """Raise pydantic's first complaint as `error`, in the form "where: what"."""
    try:
        yield
    except ValidationError as problem:
        first = problem.errors()[0]
        what = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            what = "this name is not known"
        elif first["type"] != "value_error" and isinstance(first["input"], str | float | int):
            what += f", not {first['input']!r:.40}"
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        raise error(f"{where[1:]}: {what}" if where else what) from None


def check_format(document: object, name: str, version: int, error: type[LabError]) -> dict:
    """Return a stored document's content, once its `format` and `version` show that it can be read."""
    if not isinstance(document, dict) or document.get("format") != name:
        raise error(f'It does not have "format": "{name}".')
    found = document.get("version")
    if str(found).removesuffix(".0") != str(version):
        raise error(
            f"Its version is {found!r:.40}, and this release reads version {version}. "
            "A file from a newer DFM Lab needs that release."
        )
    return {key: value for key, value in document.items() if key not in ("format", "version")}
