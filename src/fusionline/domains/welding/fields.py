"""A weld's fields as a VTU file, for ParaView."""

from pathlib import Path

import numpy as np

from fusionline.domains.welding.view import WeldView
from fusionline.report.fields import quads_of, write_mesh


def write_weld_fields(view: WeldView, path: Path) -> Path:
    """Zones are 0 base metal, 1 soft zone, 2 the rest of the HAZ and 3 weld metal."""
    weld, section, thermal = view.weld, view.weld.section, view.weld.thermal
    x, y = np.meshgrid(section.x_mm, section.y_mm)
    levels_C = [thermal.ac1_C.value, thermal.ac3_C.value, thermal.liquidus_C.value]
    bead = np.zeros(x.shape, dtype=np.intp)
    for each in reversed(weld.passes):
        bead[each.bead.after.holds(section.x_mm, y[:, :1]) & ~weld.is_parent] = each.bead.planned.number
    fields = {
        "peak_C": section.peak_C,
        "zone": np.digitize(np.nan_to_num(section.peak_C), levels_C),
        "bead": bead,
        "layer": np.array([0, *(each.bead.layer for each in weld.passes)])[bead],
    }
    if view.hardness:
        fields |= {"as_welded_HV": view.hardness.as_welded_HV, "hardness_HV": view.hardness.final_HV}
    is_metal = section.is_metal
    quads = quads_of(np.where(is_metal, is_metal.cumsum().reshape(x.shape) - 1, -1))
    points = np.stack([x, y, 0 * x], axis=-1)[is_metal]
    return write_mesh(
        path, points, "quad", quads[(quads >= 0).all(axis=1)], {name: each[is_metal] for name, each in fields.items()}
    )
