"""Which settings each pass has: keys for all passes, for the root, fill or cap, and for one pass, in a shop's units."""

import re
from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal

from fusionline.core.errors import InputError
from fusionline.physics.weld.arc import Arc, PassSettings
from fusionline.physics.weld.processes import process_name

Role = Literal["root", "fill", "cap"]
ROLES: tuple[Role, ...] = ("root", "fill", "cap")
MOST_BEADS = 150
INCH_MM = 25.4

# Each key in other units: the key that it stands for, and the factor to that one's unit.
OTHER_UNITS = {
    "speed_cm_min": ("speed_mm_s", 10 / 60),
    "speed_mm_min": ("speed_mm_s", 1 / 60),
    "speed_m_min": ("speed_mm_s", 1000 / 60),
    "speed_in_min": ("speed_mm_s", INCH_MM / 60),
    "heat_input_kJ_mm": ("heat_input_J_mm", 1000),
    "heat_input_kJ_cm": ("heat_input_J_mm", 100),
    "heat_input_kJ_in": ("heat_input_J_mm", 1000 / INCH_MM),
    "wire_in": ("wire_mm", INCH_MM),
    "wire_feed_cm_min": ("wire_feed_m_min", 0.01),
    "wire_feed_in_min": ("wire_feed_m_min", INCH_MM / 1000),
    "deposition_lb_h": ("deposition_kg_h", 0.45359237),
}
PASS_KEYS = (*PassSettings.model_fields, *OTHER_UNITS)
PREFIXES = ("", *(f"{role}_" for role in ROLES), *(f"pass{number}_" for number in range(1, MOST_BEADS + 1)))
FILLER_KEYS = ("wire_mm", "wire_feed_m_min", "deposition_kg_h")

# A pass's own way of stating something replaces the shared way.
_REPLACES = {
    "heat_input_J_mm": ("current_A", "voltage_V"),
    "current_A": ("heat_input_J_mm",),
    "process": ("arc_efficiency",),
    "deposition_kg_h": ("wire_feed_m_min",),
    "wire_feed_m_min": ("deposition_kg_h",),
}
_KEY = re.compile(rf"((?:root|fill|cap|pass[1-9]\d*)_|)({'|'.join(PASS_KEYS)})")

Given = dict[str, tuple[str, Any]]  # by setting: the key as it was written, and its value in the setting's unit


def is_pass_key(key: str) -> bool:
    return bool(_KEY.fullmatch(key))


def split_key(key: str) -> tuple[str, str, float]:
    """'root_speed_cm_min' gives its prefix, 'speed_mm_s', and the factor to mm/s."""
    match = _KEY.fullmatch(key)
    assert match
    return match[1], *OTHER_UNITS.get(match[2], (match[2], 1))


class Schedule:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self._by_prefix: dict[str, Given] = {}
        self._arcs: dict[tuple[str, ...], Arc] = {}
        for key, value in values.items():
            prefix, name, factor = split_key(key)
            given = self._by_prefix.setdefault(prefix, {})
            if name in given:
                raise InputError(f"{given[name][0]} and {key} say the same thing. Remove one.")
            given[name] = key, value * factor if factor != 1 and isinstance(value, Real) else value
            try:
                PassSettings.checked({name: given[name][1]})
            except InputError as error:
                converted = f"{key}, as " if factor != 1 else ""
                raise InputError(f"{converted}{prefix}{error}") from None

    def keys_for(self, *names: str) -> list[str]:
        """The keys that give any of these settings."""
        return [given[name][0] for given in self._by_prefix.values() for name in names if name in given]

    @property
    def has_roles(self) -> bool:
        return any(f"{role}_" in self._by_prefix for role in ROLES)

    @property
    def is_only_an_arc(self) -> bool:
        """One current, voltage and speed for all passes, and nothing that only a flat layer has."""
        is_stated = self._by_prefix.keys() == {""} and {"current_A", "speed_mm_s"} <= self._by_prefix[""].keys()
        return is_stated and not self.keys_for("layer_mm", "source_half_width_mm", "source_depth_mm")

    def key_beyond(self, count: int) -> str | None:
        """A key of a pass that comes after the last."""
        for prefix, given in self._by_prefix.items():
            if prefix.startswith("pass") and int(prefix[4:-1]) > count:
                return next(iter(given.values()))[0]
        return None

    def arc(self, number: int, role: Role) -> Arc:
        prefixes = self._prefixes(number, role)
        if prefixes not in self._arcs:
            given = self.given(number, role)
            if "heat_input_J_mm" in given and (rival := given.get("current_A") or given.get("voltage_V")):
                raise InputError(
                    f"{given['heat_input_J_mm'][0]} and {rival[0]} are both given. A pass takes either "
                    "heat_input_J_mm, or current_A and voltage_V."
                )
            settings = PassSettings.checked({name: value for name, (_, value) in given.items()})
            self._arcs[prefixes] = Arc.of(settings, self.name_of(number, role))
        return self._arcs[prefixes]

    def name_of(self, number: int, role: Role) -> str:
        """For a message: by its role, unless the user goes by numbers."""
        return f"the {role}" if self.has_roles and f"pass{number}_" not in self._by_prefix else f"pass {number}"

    def given(self, number: int, role: Role) -> Given:
        merged: Given = {}
        for own in map(self._by_prefix.__getitem__, self._prefixes(number, role)):
            replaced = {other for name in own for other in _REPLACES.get(name, ())}
            if "process" in own.keys() & merged and process_name(own["process"][1]) != process_name(
                merged["process"][1]
            ):
                replaced.update(FILLER_KEYS)  # another process has another wire
            merged = {name: each for name, each in merged.items() if name not in replaced} | own
        return merged

    def _prefixes(self, number: int, role: Role) -> tuple[str, ...]:
        """From the weakest to the strongest. What the cap is given nowhere else, it takes from the fill."""
        every = (*(["fill_"] if role == "cap" else []), "", f"{role}_", f"pass{number}_")
        return tuple(prefix for prefix in every if prefix in self._by_prefix)
