"""Fields as VTU files, for ParaView."""

from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from fusionline.core.arrays import FloatArray, IntArray
from fusionline.core.files import replacing
from fusionline.core.outputs import Kind, writing
from fusionline.physics.creep.life import CreepResult
from fusionline.study.part import Part

OWN_FIELDS = (b'Name="peak_C"', b'Name="huddleston_MPa"', b'Name="chance_short')


def _is_ours(path: Path) -> bool:
    content = path.read_bytes()
    return b"meshio" in content[:500] and any(name in content for name in OWN_FIELDS)


FIELDS = Kind("a file of fields", (".vtu",), _is_ours)


def write_creep_fields(creep: CreepResult, path: Path, side: int = 1) -> Path:
    """The soft zone, from the specimen's mid-plane towards its face, at the end of life."""
    points = np.empty((*creep.damage.shape, 3))
    points[..., :2], points[..., 2] = creep.places_mm[:, :, None] * (side, 1), creep.depths_mm
    numbers = np.arange(creep.damage.size).reshape(creep.damage.shape)
    bricks = np.hstack([quads_of(numbers[..., :-1]), quads_of(numbers[..., 1:])])
    return write_mesh(
        path, points, "hexahedron", bricks, {"damage": creep.damage, "huddleston_MPa": creep.driving_stress_MPa}
    )


def write_part_fields(part: Part, results: pd.DataFrame, path: Path) -> Path:
    """On the part's mesh, or as points. `status`: 0 assessed, 1 unmelted, 2 keyhole, 3 no value, 4 out of range."""
    import meshio

    numbers = part.table.frame.drop(columns=part.axes).select_dtypes(["number", "bool"])
    columns = {**numbers, **results.select_dtypes("number"), "status": results["status"].cat.codes}
    data = {_as_attribute(str(name)): each.to_numpy(np.float32) for name, each in columns.items()}
    data["chance_short" + "_uncalibrated" * ("uncalibrated" in results["chance_is"].cat.categories)] = data.pop(
        "chance_short"
    )
    if part.mesh is None:
        mesh = meshio.Mesh(part.points, [("vertex", np.arange(len(results), dtype=np.int32)[:, None])], data)
    elif part.on_cells:
        cuts = np.cumsum([len(block) for block in part.mesh.cells])[:-1]
        blocks = {name: np.split(values, cuts) for name, values in data.items()}
        mesh = meshio.Mesh(part.mesh.points, part.mesh.cells, cell_data=blocks)
    else:
        mesh = meshio.Mesh(part.mesh.points, part.mesh.cells, data)
    return _save(mesh, path)


def _as_attribute(name: str) -> str:
    """meshio escapes nothing, and writes in the locale's encoding though XML is UTF-8. ASCII suits both."""
    return escape(name, {'"': "&quot;"}).encode("ascii", "xmlcharrefreplace").decode()


def quads_of(numbers: IntArray) -> IntArray:
    return np.stack([numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1]], axis=-1).reshape(-1, 4)


def write_mesh(
    path: Path, points: FloatArray, kind: str, cells: IntArray, fields: dict[str, FloatArray | IntArray]
) -> Path:
    import meshio  # slow to load, and seldom needed

    mesh = meshio.Mesh(
        points.reshape(-1, 3), [(kind, cells)], {name: values.ravel() for name, values in fields.items()}
    )
    return _save(mesh, path)


def _save(mesh: Any, path: Path) -> Path:
    with writing(path, FIELDS), replacing(path) as scratch:
        mesh.write(scratch, file_format="vtu", compression=None)  # packing takes five times as long, and gains little
    return path
