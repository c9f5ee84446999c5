"""Reading NumPy's files from several threads, as the report's gallery and a Dask worker do."""

import io
import threading

import numpy as np

from gazerig.analysis.maps import Array

# NumPy reads each header with Python's parser, which in 3.11 raises SystemError if two threads are inside it.
_PARSER = threading.Lock()


def read_npy(data: bytes) -> Array:
    with _PARSER:
        return np.asarray(np.load(io.BytesIO(data)))


def read_npz(data: bytes) -> dict[str, Array]:
    with _PARSER, np.load(io.BytesIO(data)) as file:
        return dict(file)
