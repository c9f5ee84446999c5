import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gazerig.analysis.cache import Cache


@pytest.mark.parametrize("allocations", [4, 5, 7, 11])
def test_threads_can_read_the_cache_at_once_even_if_the_collector_switches_between_them(tmp_path, allocations):
    cache = Cache(tmp_path)
    cache.put_array("key", np.arange(3))

    def read(depth):
        return read(depth - 1) if depth else cache.array("key").tolist()

    thresholds = gc.get_threshold()
    gc.callbacks.append(lambda *_: time.sleep(1e-5))
    gc.set_threshold(allocations, 10_000, 10_000)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(read, [0, 1, 2, 3, 4] * 20))
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.pop()
    assert results == [[0, 1, 2]] * 100
