"""Whether the counts and lengths in a LAS or LAZ file fit its size.

laspy and lazrs take them on trust, so one damaged byte can make them loop for hours or abort the process.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import laspy
import lazrs

from dfm_lab import limits
from dfm_lab.errors import SceneError

RECORD, EXTENDED_RECORD = 54, 60
"""The bytes of a record's own header."""
LAYERS = {6: 9, 7: 10, 8: 11, 9: 10, 10: 12}
"""By point format, the layers of a LAZ chunk. Each extra byte of a point adds one."""


@contextmanager
def open_checked(path: Path) -> Iterator[laspy.LasReader]:
    size = path.stat().st_size
    with path.open("rb") as file:
        _check_records(file, size)
        file.seek(0)
        header = laspy.LasHeader.read_from(file)
        limits.SURVEY_POINTS.check(header.point_count)
        if header.are_points_compressed and header.point_count:
            _check_chunks(file, size, header)
    with laspy.open(path) as reader:
        yield reader


def _numbers(file: BinaryIO, place: int, form: str) -> tuple[int, ...]:
    file.seek(place)
    content = file.read(length := struct.calcsize(f"<{form}"))
    _expect(len(content) == length, "contents")
    return struct.unpack(f"<{form}", content)


def _expect(fits: bool, part: str) -> None:
    if not fits:
        raise SceneError(f"It is damaged or cut short: its {part} do not fit in the file.")


def _check_records(file: BinaryIO, size: int) -> None:
    if file.read(4) != b"LASF":
        raise SceneError("It is damaged or not a LAS or LAZ file: it does not begin with LASF.")
    start, records = _numbers(file, 96, "II")
    _expect(records * RECORD <= start <= size, "records")
    (minor_version,) = _numbers(file, 25, "B")
    place, extended = _numbers(file, 235, "QI") if minor_version >= 4 else (0, 0)
    for _ in range(extended):
        _expect(start <= place <= size, "extended records")
        place += EXTENDED_RECORD + _numbers(file, place + 20, "Q")[0]
    _expect(not extended or place <= size, "extended records")


def _check_chunks(file: BinaryIO, size: int, header: laspy.LasHeader) -> None:
    start, point = header.offset_to_point_data, header.point_format
    (table,) = _numbers(file, start, "q")
    if table == -1:  # A writer that could not go back put it last.
        (table,) = _numbers(file, size - 8, "q")
    _expect(start < table < size and _numbers(file, table + 4, "I")[0] * point.size <= size, "chunks")
    file.seek(start)
    packing = lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
    _expect(packing.item_size() == point.size, "points")
    place = start + 8
    for points, length in lazrs.read_chunk_table(file, packing):
        limits.BLOCK.check(points * point.size // 10**6)
        _expect(place + length <= table, "chunks")
        if points and length and point.id in LAYERS:
            layers = _numbers(file, place + point.size + 4, f"{LAYERS[point.id] + point.num_extra_bytes}I")
            _expect(sum(layers) <= length, "chunks")
        place += length
