"""Process, structure and property of welds and printed metal.

Names are loaded when first used, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "InputError": "core.errors",
    "InputWarning": "core.errors",
    "read_table": "tables.reader",
    "HazOutline": "physics.outline",
    "creep_life": "physics.creep.life",
    "haz_hardness": "workflows.hardness",
    "tempered_hardness": "workflows.hardness",
    "window": "workflows.window",
    "GaussianProcess": "surrogates.gaussian_process",
    "sobol_indices": "surrogates.sobol",
    "latin_hypercube": "search.hypercube",
    "local_outlier_factor": "inspection.lof",
    "inspect": "workflows.inspect",
    "Study": "study.study",
    "new": "workflows.new",
    "simulate": "workflows.simulate",
    "simulate_table": "workflows.simulate",
    "optimize": "workflows.optimize",
    "suggest": "workflows.suggest",
    "record": "workflows.record",
    "status": "workflows.status",
    "emulate": "workflows.emulate",
    "predict": "workflows.predict",
    "calibrate": "workflows.calibrate",
    "qualify": "workflows.qualify",
    "creep": "workflows.creep",
    "material_list": "workflows.material",
    "material_show": "workflows.material",
    "material_fit": "workflows.material",
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'fusionline' has no attribute '{name}'")
    from fusionline.core.arguments import explaining_arguments

    found = getattr(import_module(f"fusionline.{_MODULE_OF[name]}"), name)
    globals()[name] = found if isinstance(found, type) else explaining_arguments(found)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
