"""The pandas values that are copied: frames, series, indexes, arrays, dtypes and scalars.

`describing` takes a value apart, and `records` builds it again. Both import pandas, so they are
imported only when such a value crosses. The parts of a value are one record, as bytes, followed by
its *loose objects*: the names, and the cells that hold Python objects. The packer sends those as
it sends any other value, so a cell may hold a list or a proxy.
"""

from __future__ import annotations

import sys
from typing import Any

from grader.remote.plain import CannotCross, Frozen, Mutable, Parts


class _Holder:
    """Carries an index or an array, which cannot be built empty and yet can change in place."""

    def __init__(self, value: Any = None) -> None:
        self.value = value


def _parts(value: object) -> Parts:
    from grader.remote.pandas_values import describing

    return describing.parts_of(value)


def _empty_table(is_series: bool) -> Any:
    from grader.remote.pandas_values import records

    return records.empty_table(is_series)


def _fill_table(table: Any, parts: Parts) -> None:
    from grader.remote.pandas_values import records

    records.fill_table(table, *parts)


def _fill_holder(holder: _Holder, parts: Parts) -> None:
    from grader.remote.pandas_values import records

    holder.value = records.updated_sequence(holder.value, *parts)


def _held(holder: _Holder) -> Any:
    if type(holder) is not _Holder:
        raise TypeError("an index or an array must come in its holder")
    return holder.value


def _constant(*parts: Any) -> Any:
    from grader.remote.pandas_values import records

    return records.constant(*parts)


_TABLE = Mutable("pandas table", _parts, _fill_table, _empty_table, lambda v: (v.ndim == 1,))
_HOLDER = Mutable("pandas holder", lambda v: _parts(v.value), _fill_holder, lambda: _Holder())
_SEQUENCE = Frozen("pandas sequence", lambda v: (_Holder(v),), _held)
_CONSTANT = Frozen("pandas constant", _parts, _constant)

BY_TAG: dict[str, Frozen | Mutable] = {
    kind.tag: kind for kind in (_TABLE, _HOLDER, _SEQUENCE, _CONSTANT)
}


def kind_of(value: object) -> Frozen | Mutable | None:
    """Return how to copy a pandas value. Return None if it is not one, or cannot be copied."""
    cls = type(value)
    if cls is _Holder:
        return _HOLDER
    module = cls.__module__
    if "pandas" not in sys.modules or type(module) is not str:
        return None
    # NumPy's dtypes count too, because they are the cells of `frame.dtypes`.
    if module.partition(".")[0] != "pandas" and module != "numpy.dtypes":
        return None
    from grader.remote.pandas_values import describing

    try:
        describing.parts_of(value)
    except CannotCross:
        return None
    if cls in describing.TABLES:
        return _TABLE
    return _SEQUENCE if cls in describing.INDEXES | describing.ARRAYS else _CONSTANT
