"""A procedure's table of passes, as a shop writes it, turned into the weld stage's keys."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from fusionline.core.errors import InputError, warn
from fusionline.domains.welding.drift import DRIFT
from fusionline.physics.weld.processes import PROCESSES, process_name
from fusionline.physics.weld.schedule import INCH_MM, MOST_BEADS, OTHER_UNITS, is_pass_key, split_key
from fusionline.tables.cells import parse_number
from fusionline.tables.reader import open_table
from fusionline.tables.table import Table, folded
from fusionline.tables.unused import require_no_near_miss

HEAT_INPUT_AGREEMENT = 0.2  # a stated heat input against that of the ranges' middles

_PER_MINUTE = {"mmmin": 1 / 60, "cmmin": 10 / 60, "mmin": 1000 / 60, "inmin": INCH_MM / 60, "ipm": INCH_MM / 60}
_SPEEDS_MM_S = {
    "mms": 1,
    "mmsec": 1,
    "cpm": 10 / 60,
    "cms": 10,
    "inchmin": INCH_MM / 60,
    "inchesmin": INCH_MM / 60,
    **_PER_MINUTE,
}
# By setting: what its column may be called, and the factor for each unit. Both are as `folded` leaves them.
COLUMNS: dict[str, tuple[str, Mapping[str, float]]] = {
    "pass": ("(weld)?(pass|passes|run|runs|bead|beads)(no|nr|number|#)?", {"": 1}),
    "process": ("(welding)?process", {"": 1}),
    "current_A": ("(welding|arc)?current|amps?|amperes?|amperage|i", {"": 1, "a": 1, "amps": 1}),
    "voltage_V": ("(welding|arc)?voltage|volts?|u", {"": 1, "v": 1, "volts": 1}),
    "speed_mm_s": ("(travel|welding)?speed|travel|ts", _SPEEDS_MM_S),
    "wire_feed_m_min": (
        "(wire)?feed(speed|rate)?|wirespeed|wfs",
        {unit: factor * 0.06 for unit, factor in _SPEEDS_MM_S.items()},
    ),
    "wire_mm": (
        "(wire|electrode|filler|fillermetal)?(size|diameter|dia|ø)(of(wire|electrode|fillermetal))?|wire|electrode",
        {"mm": 1, "in": INCH_MM, "inch": INCH_MM},
    ),
    "deposition_kg_h": (
        "deposition(rate)?",
        {"kgh": 1, "kghr": 1} | dict.fromkeys(("lbh", "lbhr", "lbsh", "lbshr"), OTHER_UNITS["deposition_lb_h"][1]),
    ),
    "heat_input_J_mm": ("heatinput|arcenergy", {"jmm": 1, "kjmm": 1000, "kjcm": 100, "kjin": 1000 / INCH_MM}),
    "hydrogen_ml_100g": ("hydrogen", {"": 1, "ml100g": 1}),
}
MAY_BE_BLANK = ("wire_mm", "wire_feed_m_min", "deposition_kg_h", "hydrogen_ml_100g")
_ROLES = {"root": "root_", "hot": "pass2_", "fill": "fill_", "filler": "fill_", "cap": "cap_", "cover": "cap_"}
_RANGE = re.compile(r"(.+?)\s*(?:-|–|—|\.\.\.?|…|to)\s*(.+)")


def read_pass_table(path: Path) -> dict[str, Any]:
    """With `beads`: the last number if every row has its numbers, else "auto"."""
    table = open_table(path)
    if not 1 <= len(table.frame) <= MOST_BEADS:
        raise InputError(f"{path}: it has {len(table.frame):,} rows. Give 1 to {MOST_BEADS} passes.")
    columns = _columns(table)
    keys: dict[str, Any] = {}
    prefixes: list[str] = []
    latitude = 0.0
    for row in range(len(table.frame)):
        try:
            own = _prefixes(table.frame[columns["pass"][0]].iloc[row] if "pass" in columns else row + 1)
            if again := set(own) & set(prefixes):
                raise InputError(f"{min(again).rstrip('_')} is listed twice. Remove one.")
            settings = _settings(table, row, columns)
        except InputError as error:
            raise InputError(f"{table.where(row)}: {error}") from None
        prefixes += own
        latitude = max(latitude, _heat_latitude(table, row, columns))
        keys |= {prefix + name: value for prefix in own for name, value in settings.items()}
    if latitude > DRIFT:
        warn(
            f"{path}: its ranges let the heat input stray by {100 * latitude:.0f} %. Only their middles are simulated, "
            f"with {100 * DRIFT:.0f} % less and more heat. Hold the heat input to that, or try the ranges' ends too."
        )
    if "fill_" in prefixes or "cap_" in prefixes:
        return keys | {"beads": "auto"}
    numbers = {1 if prefix == "root_" else int(prefix[4:-1]) for prefix in prefixes}
    if missing := set(range(1, max(numbers))) - numbers:
        raise InputError(f"{path}: pass {min(missing)} is missing. Add it, or give a range such as 2-5.")
    return keys | {"beads": max(numbers)}


def with_pass_table(arguments: Mapping[str, Any], table_keys: Mapping[str, Any]) -> dict[str, Any]:
    """The study's own key for a pass replaces the table's, so that it can be a variable."""
    if not any(key.endswith("process") for key in (*arguments, *table_keys)):
        raise InputError("passes: the table has no process column. Add one, or set process in the study.")
    own = {"".join(split_key(key)[:2]) for key in arguments if is_pass_key(key)}
    return {key: value for key, value in table_keys.items() if key not in own} | dict(arguments)


def _columns(table: Table) -> dict[str, tuple[str, float]]:
    """By setting: its column, and the factor to the setting's unit."""
    found: dict[str, tuple[str, float]] = {}
    for column in table.frame.columns:
        if (recognised := _recognised(table, column)) is None:
            continue
        if recognised[0] in found:
            raise InputError(
                f"{table.source}: '{found[recognised[0]][0]}' and '{column}' say the same thing. Keep one."
            )
        found[recognised[0]] = column, recognised[1]
    others = [column for column in table.frame.columns if _recognised(table, column) is None]
    if "pass" not in found and (listing := [column for column in others if _lists_passes(table, column)]):
        found["pass"] = listing[0], 1
    if not ({"current_A", "voltage_V"} <= found.keys() or "heat_input_J_mm" in found):
        raise InputError(
            f"{table.source}: it needs columns for current and voltage, or for heat input. It has: "
            f"{', '.join(table.frame.columns)}."
        )
    require_no_near_miss(
        table, [column for column, _ in found.values()], [name for name in COLUMNS if name not in found]
    )
    return found


def _lists_passes(table: Table, column: str) -> bool:
    """Whatever its header, such as ASME's 'Weld Layer(s)'."""
    return any(
        re.search(r"\b(root|fill|cap)", str(cell).casefold()) and "filler" not in folded(column)
        for cell in table.frame[column]
    )


def _recognised(table: Table, column: str) -> tuple[str, float] | None:
    name = folded(re.sub(r"[\s_]per[\s_]", "/", unicodedata.normalize("NFKC", column)))
    without_unit = folded(re.split(r"[(\[]", column)[0])
    unit_below = folded(table.units.get(column, ""))
    for setting, (pattern, factors) in COLUMNS.items():
        if match := re.fullmatch(rf"(?:{pattern})(?:range)?(?P<unit>{'|'.join(factors)}|)", name):
            unit = match["unit"] or unit_below
            if unit in factors:
                return setting, factors[unit]
            if setting != "wire_mm" or pd.api.types.is_numeric_dtype(table.frame[column]):  # else it names a filler
                problem = f"is in {table.units[column]}" if unit else "has no unit"
                raise InputError(f"{table.source}: '{column}' {problem}. Name it as in '{setting}'.")
        elif len(factors) > 1 and "" not in factors and re.fullmatch(pattern, without_unit):
            raise InputError(f"{table.source}: the unit of '{column}' is unknown. Give it as '{setting}'.")
    return None


def _prefixes(cell: object) -> list[str]:
    """Of '3', '3-7', 'root', '1 (root)', 'hot pass' or '3-n'."""
    text = f"{cell:g}" if isinstance(cell, float) else str(cell).casefold()
    if span := re.match(r"(?:pass\s*)?(\d{1,3})(?:\s*(?:-|–|—|to)\s*(\d{1,3}))?(?:\s*\(?[a-z ]+\)?)?$", text):
        first, last = int(span[1]), int(span[2] or span[1])
        if 1 <= first <= last <= MOST_BEADS:
            return [f"pass{number}_" for number in range(first, last + 1)]
    if re.fullmatch(r"\d+\s*(?:(?:-|–|to)\s*n|\+)|rest|balance", text):
        return ["fill_"]
    words = [word.removesuffix("ping").removesuffix("ing").removesuffix("s") for word in re.findall("[a-z]+", text)]
    if roles := [_ROLES[word] for word in words if word in _ROLES]:
        return roles
    raise InputError(
        f"'{cell}' is no pass. Write a number, a range such as 2-5, or root, fill or cap. "
        "Excel turns 2-5 into a date unless the cell is text."
    )


def _settings(table: Table, row: int, columns: Mapping[str, tuple[str, float]]) -> dict[str, Any]:
    cells = {name: table.frame[column].iloc[row] for name, (column, _) in columns.items() if name != "pass"}
    given = {name: cell for name, cell in cells.items() if pd.notna(cell)}
    has_arc = {"current_A", "voltage_V"} <= given.keys()
    replaced = ("heat_input_J_mm",) if has_arc else ("current_A", "voltage_V") if "heat_input_J_mm" in given else ()
    if blank := cells.keys() - given.keys() - {*MAY_BE_BLANK, *replaced}:
        raise InputError(f"'{columns[min(blank)][0]}' is empty. Fill it in.")
    settings: dict[str, Any] = {}
    for name, cell in given.items():
        column, factor = columns[name]
        is_bound = row in table.censored.get(column, {}) and name != "hydrogen_ml_100g"
        if is_bound and name in replaced:
            continue
        if is_bound:
            raise InputError(f"'{column}' holds only a bound. Give the value that is welded with.")
        settings[name] = process_name(cell) if name == "process" else factor * fmean(_ends(cell, column))
    if "process" in settings and settings["process"] not in PROCESSES:
        raise InputError(f"'{given['process']}' is no process. Choose from: {', '.join(PROCESSES)}.")
    if has_arc and {"speed_mm_s", "heat_input_J_mm"} <= settings.keys():
        _require_agreement(settings)
    return {name: value for name, value in settings.items() if name not in replaced}


def _heat_latitude(table: Table, row: int, columns: Mapping[str, tuple[str, float]]) -> float:
    """How far a row's ranges let the heat input stray from that of their middles, as a share of it."""
    shares = {}
    for name in columns.keys() & {"current_A", "voltage_V", "speed_mm_s", "heat_input_J_mm"}:
        column = columns[name][0]
        if pd.notna(cell := table.frame[column].iloc[row]) and len(ends := _ends(cell, column)) > 1 and sum(ends):
            shares[name] = abs(ends[1] - ends[0]) / sum(ends)
    return shares.get("heat_input_J_mm", sum(shares.values()))


def _require_agreement(settings: Mapping[str, Any]) -> None:
    """A European procedure states its heat input after the efficiency, and an American one before."""
    gross_J_mm = settings["current_A"] * settings["voltage_V"] / settings["speed_mm_s"]
    efficiency = PROCESSES[settings["process"]].efficiency if "process" in settings else 0.6
    ratio = settings["heat_input_J_mm"] / gross_J_mm
    if not efficiency * (1 - HEAT_INPUT_AGREEMENT) <= ratio <= 1 + HEAT_INPUT_AGREEMENT:
        raise InputError(
            f"the heat input is {settings['heat_input_J_mm']:.0f} J/mm, but current, voltage and speed give "
            f"{gross_J_mm:.0f}. Check them and their units, or remove the heat input."
        )


def _ends(cell: object, column: str) -> list[float]:
    """Both of a range such as 110-130. Of a number, of 120 ± 10, or of a fraction such as 3/32, the one value."""
    if not isinstance(cell, str):
        return [float(cell)]  # type: ignore[arg-type]
    if fraction := re.fullmatch(r"(\d+)/([1-9]\d*)\"?", cell):
        return [int(fraction[1]) / int(fraction[2])]
    centre = re.split(r"±|\+/-", cell)[0]
    values = []
    for end in span.groups() if (span := _RANGE.fullmatch(centre)) else [centre]:
        number = parse_number(end.strip())
        readings = {each for each in (number.with_point, number.with_comma) if each is not None} if number else set()
        if len(readings) != 1 or (number and number.bound):
            raise InputError(f"'{column}' holds '{cell}', where a number or a range such as 110-130 is needed.")
        values.append(readings.pop())
    return values
