"""Arrays, sparse matrices and data frames, in the forms that the extension module takes."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def floats(name: str, values: ArrayLike, ndim: int | None = None) -> Array:
    """`values` as `float64` in C order, which is no copy if they already are."""
    # A conversion would silently drop a mask or an imaginary part.
    if np.ma.is_masked(values) or np.iscomplexobj(values):
        raise ValueError(f"`{name}` must be real numbers, none of them masked")
    kinds = [
        getattr(dtype, "kind", "")
        for dtype in np.ravel(getattr(values, "dtypes", getattr(values, "dtype", [])))
    ]
    if "M" in kinds or "m" in kinds:
        raise ValueError(f"`{name}` must be numbers, not dates or durations")
    try:
        array: Array = np.require(values, np.float64, ["C", "ALIGNED", "ENSUREARRAY"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"`{name}` must be numbers: {error}") from None
    if ndim is not None and array.ndim != ndim:
        raise ValueError(f"`{name}` must be {ndim}-dimensional, but has the shape {array.shape}")
    return array


def is_table(data: Any, y: ArrayLike | None) -> bool:
    """Whether this is a data frame that holds all there is, as a file does."""
    return y is None and hasattr(data, "to_csv")


def run_data(data: Any, y: ArrayLike | None) -> object:
    if isinstance(data, str | os.PathLike):
        if y is not None:
            raise ValueError("a file holds its own targets: name their column with `target`")
        return data
    if is_table(data, y):
        # Dates order the rows. Any other index only numbers them, and would be taken for a feature.
        is_dated = data.index.inferred_type in ("datetime64", "datetime", "date", "period")
        return data.to_csv(index=is_dated, index_label=data.index.name or "date").encode()
    names = [str(name) for name in data.columns] if hasattr(data, "columns") else None
    features = compressed_rows(data) if hasattr(data, "tocsr") else floats("data", data, 2)
    return features, names, None if y is None else targets(y)


def compressed_rows(matrix: Any) -> object:
    rows = matrix.tocsr()
    if rows.ndim != 2 or rows.shape[1] > 2**32:
        raise ValueError(f"`data` must be a matrix of at most 2**32 columns, but has the shape {rows.shape}")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    starts, indices = rows.indptr.astype(np.uintp), rows.indices.astype(np.uint32)
    return rows.shape[1], starts, indices, floats("data", rows.data)


def targets(y: ArrayLike) -> Array | list[str]:
    labels = np.asarray(y)
    is_text = labels.ndim == 1 and labels.dtype.kind in "OU" and all(isinstance(word, str) for word in labels)
    return [str(word) for word in labels] if is_text else floats("y", y, 1)
