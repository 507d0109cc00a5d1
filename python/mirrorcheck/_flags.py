"""The keywords of each call, which are the flags of its command, and how they are spelled there."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, TypedDict

import numpy as np

Path = str | os.PathLike[str]
Texts = str | Sequence[str]
Values = Mapping[str, Any]


class Common(TypedDict, total=False):
    geometry: str
    domain: str
    reg: str
    dim: int
    seed: int
    threads: int


class CheckFlags(Common, total=False):
    assume: Texts
    var: Texts
    let: Texts
    set: Values | Texts
    objective: str
    effort: float
    long: bool
    best: str
    coq: Path
    latex: Path


class EvalFlags(Common, total=False):
    set: Values | Texts
    var: Texts
    digits: int


class AuditFlags(Common, total=False):
    accept: Literal["accurate", "stable"]
    max_ulp: float
    dtype: Literal["f16", "bf16", "f32", "f64"]
    assume: Texts
    set: Values | Texts
    var: Texts
    count: int
    family: Texts
    timeout: float
    report: Path


class SolverFlags(Common, total=False):
    steps: int
    step: str
    tolerance: float
    no_second_order: bool
    out: Path
    report: Path


class RunFlags(SolverFlags, total=False):
    rows: Literal["prices", "relatives", "returns", "percent"]
    rank: int
    gamma: float
    intercept: bool
    scale: bool | str
    normalise: bool
    target: str | int
    drop: Texts
    labels: str | tuple[object, object]
    missing: str
    header: bool
    no_header: bool
    as_given: bool
    skip: int
    separator: str
    decimal: str
    index_base: int
    batch: int | Literal["full"]
    private: str | tuple[float, float]
    clip: float
    certify: int


def spelled(flags: Mapping[str, object]) -> list[tuple[str, list[str]]]:
    """Each flag with its values. `True` is a switch; `False`, `None` and an empty list leave the flag out."""
    given = ((name.replace("_", "-"), value, words(value)) for name, value in flags.items())
    return [(name, texts) for name, value, texts in given if texts or value is True or value is np.True_]


def words(value: object) -> list[str]:
    if value is None or isinstance(value, bool | np.bool_):
        return []
    if isinstance(value, Mapping):
        return [f"{name}={to_json(entry)}" for name, entry in value.items()]
    if isinstance(value, os.PathLike):
        return [os.fspath(value)]
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]


def to_json(value: object) -> str:
    return json.dumps(plain(value))


def plain(value: Any) -> object:
    """`value` in JSON's types, with each exact number as a string, so that no reader rounds it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {name: plain(value[name]) for name in value}
    if isinstance(value, int | Fraction | Decimal):
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(item) for item in value]
    if value is None or isinstance(value, float | str):
        return value
    raise ValueError(f"{value!r} is not a number or a list of numbers")
