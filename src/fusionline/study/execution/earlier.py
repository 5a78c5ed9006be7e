"""Stored runs that no longer apply, since their solver, card or settings have changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from fusionline.core.errors import InputError
from fusionline.study.execution.released import CARD_SECTIONS, CREEP_VERSIONS
from fusionline.study.stage import Stage, canonical_text, key_of
from fusionline.study.store import RunStore, StoredRun


class EarlierRuns:
    """One stage's stored runs, found by the values that they were given and not by their keys."""

    def __init__(self, store: RunStore, stage: Stage) -> None:
        self._stage = stage
        self._by_key = {stored.key: stored for stored in store.runs_of(stage.name)}
        self._by_names: dict[tuple[str, ...], dict[str, list[StoredRun]]] = {}
        self._released_inputs = {canonical_text(each.inputs): each.inputs for each in self._by_key.values()}

    def given(self, values: Mapping[str, Any]) -> list[StoredRun]:
        """The runs that had these values, whatever their other settings; the oldest first."""
        recorded = self._stage.recorded(values)
        names = tuple(name for name in recorded if name in values)
        return self._index(names).get(_identity(recorded, names)) or list(self._of_release(values))

    def _index(self, names: tuple[str, ...]) -> dict[str, list[StoredRun]]:
        if names not in self._by_names:
            self._by_names[names] = defaultdict(list)
            for stored in self._by_key.values():
                self._by_names[names][_identity(stored.inputs, names)].append(stored)
        return self._by_names[names]

    def _of_release(self, values: Mapping[str, Any]) -> Iterator[StoredRun]:
        """Release 0.1 left artefacts out of a run's record."""
        artefacts = {name: value for name, value in values.items() if isinstance(value, dict)}
        numbers = {name: value for name, value in values.items() if name not in artefacts}
        for inputs in self._released_inputs.values() if artefacts else ():
            if artefacts.keys() & inputs.keys() or any(inputs.get(name) != numbers[name] for name in numbers):
                continue
            try:
                arguments = self._stage.arguments({**inputs, **artefacts})
            except InputError:  # its card has gone
                continue
            as_released = {
                name: value.model_dump(include=CARD_SECTIONS) if isinstance(value, BaseModel) else value
                for name, value in arguments.items()
                if name in inputs or name in artefacts
            }
            keys = (key_of(version, as_released) for version in (*CREEP_VERSIONS, self._stage.solver.version))
            yield from (self._by_key[key] for key in keys if key in self._by_key)


def why_outdated(stage: Stage, stored: StoredRun, values: Mapping[str, Any]) -> str:
    changed = [
        f"{name} was {stored.inputs.get(name, 'not given')}"
        for name in {**stored.inputs, **stage.settings}
        if name not in values and stored.inputs.get(name) != stage.settings.get(name)
    ]
    changed += [f"{name} has changed" for name in sorted(stage.changed_files)]
    return f"stage '{stage.name}': {', '.join(changed) or 'an older solver or card'}"


def _identity(inputs: Mapping[str, Any], names: Sequence[str]) -> str:
    return canonical_text({name: inputs.get(name) for name in names})
