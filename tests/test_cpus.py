import os

import numpy  # noqa: F401  (it brings BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rasa_nlu_ext import cpus


def blas_threads():
    return max(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")


@pytest.mark.parametrize(("before", "quota", "after"), [(2, 1, 1), (1, 2, 1)])
def test_a_quota_lowers_thread_counts_and_overrules_no_setting(monkeypatch, before, quota, after):
    monkeypatch.setattr(os, "environ", {"TF_NUM_INTEROP_THREADS": "7"})
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(cpus, "usable_cpus", lambda: quota)
    with threadpool_limits(before):
        cpus.keep_to_usable_cpus.__wrapped__()
        assert blas_threads() == after
    assert os.environ["OMP_NUM_THREADS"] == os.environ["TF_NUM_INTRAOP_THREADS"] == str(quota)
    assert os.environ["TF_NUM_INTEROP_THREADS"] == "7"
