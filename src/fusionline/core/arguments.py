"""Turn a raw error that a wrong type of argument caused into a message that names the argument."""

import inspect
from collections.abc import Callable
from functools import wraps
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from fusionline.core.errors import InputError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def explaining_arguments(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Types are looked at only after a failure, so whatever works, such as an array for a list, still does."""

    @wraps(function)
    def explained(*given: Parameters.args, **named: Parameters.kwargs) -> Result:
        try:
            return function(*given, **named)
        except InputError:
            raise
        except (TypeError, AttributeError, ValueError):
            signature = inspect.signature(function)
            for name, value in signature.bind(*given, **named).arguments.items():
                if not _fits(value, signature.parameters[name].annotation):
                    shown = repr(value) if len(repr(value)) <= 40 else f"a {type(value).__name__}"
                    raise InputError(
                        f"{function.__name__}: '{name}' cannot be {shown}. See help(fusionline.{function.__name__})."
                    ) from None
            raise

    explained.__module__ = "fusionline"  # where pickle must find it
    return explained


def _fits(value: object, annotation: Any) -> bool:
    """Only the outermost type is compared. One that cannot be, such as a name in quotes, is taken to fit."""
    origin = get_origin(annotation) or annotation
    if origin in (Union, UnionType):
        return any(_fits(value, each) for each in get_args(annotation))
    if origin is Literal:
        return value in get_args(annotation)
    if origin is inspect.Parameter.empty or not isinstance(origin, type):
        return True
    widened: dict[type, type] = {float: Real, int: Integral}
    return isinstance(value, widened.get(origin, origin))
