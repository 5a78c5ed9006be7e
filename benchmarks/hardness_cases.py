"""Measured hardness beside ours. None of it comes from a real HAZ."""

import numpy as np
import pandas as pd

from benchmarks.common import PUBLIC_DATA
from fusionline.materials.analysis import Analysis
from fusionline.physics.steel import hardness

HRC = (0, 10, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65)  # ASTM E140
HV = (160, 196, 238, 266, 302, 345, 392, 446, 513, 595, 697, 832)
# From a one-dimensional model of the end-quenched bar.
JOMINY_MM, JOMINY_T85_S = (1.5, 3, 5, 10, 15, 20, 30, 50), (1.4, 3.0, 5.8, 16, 31, 48, 87, 169)


def _read(name):
    rows = pd.read_csv(PUBLIC_DATA / "steel" / f"{name}.csv")
    return rows.assign(HV=np.interp(rows.HRC, HRC, HV)) if "HRC" in rows else rows


def analysis_of(row):
    contents = {element: getattr(row, element, np.nan) for element in Analysis.model_fields}
    return Analysis(**{element: value for element, value in contents.items() if pd.notna(value)})


def rmse(rows):
    return float(np.sqrt(((rows.ours - rows.HV) ** 2).mean()))


def as_cooled():
    """The weldable steels: up to 0.31 % C, and t8/5 from 2 to 200 s. Yurioka's formula was fitted to none of them."""
    atlas = _read("cct_atlas").query("doubt != 'HV'")
    atlas["t85_s"] = atlas.t500_s * np.log(780 / 480) / np.log((atlas.austenitised_C - 20) / 480)  # Newtonian cooling
    collins = _read("cct_collins").eval("t85_s = 300 / rate_K_s")
    bars = pd.concat([_read("jominy"), _read("jominy_li")]).query("distance_mm <= 50")
    bars["t85_s"] = np.exp(np.interp(np.log(bars.distance_mm), np.log(JOMINY_MM), np.log(JOMINY_T85_S)))
    rows = pd.concat([atlas, collins, bars], ignore_index=True).query("C <= 0.31 and 2 <= t85_s <= 200")
    return rows.assign(ours=[float(hardness.as_cooled_HV(analysis_of(row), row.t85_s)) for row in rows.itertuples()])


def _tempered_rows():
    rows = _read("tempering").query("C <= 0.56 and Al == 0 and temperature_C >= 200")
    return rows.assign(tempering_K=hardness.tempered_further_K(0, rows.temperature_C, rows.time_s / 3600))


def _terms(rows):
    return np.array(
        [hardness.tempering_terms(analysis_of(row), np.array(row.tempering_K)) for row in rows.itertuples()]
    )


def tempering_fit(rows=None):
    rows = _tempered_rows() if rows is None else rows
    return np.linalg.lstsq(_terms(rows), np.log(rows.HV), rcond=None)[0]


def tempered():
    """Each grade, as the fit to all the others predicts it."""
    rows = _tempered_rows()
    by_grade = [
        held.assign(ours=np.exp(_terms(held) @ tempering_fit(rows[rows.steel != grade])))
        for grade, held in rows.groupby("steel")
    ]
    return pd.concat(by_grade)


def weld_metals(study):
    """One study's weld metals after PWHT, with what the shipped constants give."""
    rows = _read("weld_metal_hardness").query("weld.str.startswith(@study) and pwht_C > 0")
    rows = rows.assign(tempering_K=hardness.tempered_further_K(0, rows.pwht_C, rows.pwht_h))
    return rows.assign(
        ours=[float(hardness.tempered_HV(analysis_of(row), row.tempering_K)) for row in rows.itertuples()]
    )


def nine_chrome_fit(rows):
    return np.polyfit(rows.tempering_K - hardness.NINE_CHROME_PIVOT_K, rows.HV, 1)[::-1]


def nine_chrome_weld_metals():
    """Each consumable, as the line through all the others predicts it."""
    rows = weld_metals("PantK")
    consumable = rows.weld.str.extract(r"-(b?w\d)")[0]
    by_consumable = []
    for name, held in rows.groupby(consumable):
        at_pivot, slope = nine_chrome_fit(rows[consumable != name])
        by_consumable.append(held.assign(ours=at_pivot + slope * (held.tempering_K - hardness.NINE_CHROME_PIVOT_K)))
    return pd.concat(by_consumable)


def nine_chrome_over_yurioka_HV():
    rows = _read("weld_metal_hardness").query("weld.str.startswith('PantK') and pwht_C == 0")
    return float((rows.HV - [hardness.martensite_HV(Analysis(C=carbon)) for carbon in rows.C]).mean())
