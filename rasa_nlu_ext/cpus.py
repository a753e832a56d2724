"""How many threads native libraries may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import LibController, ThreadpoolController

_THREAD_COUNTS = ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS")


@cache
def usable_cpus() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it honours affinity and a container's quota

    return cpu_count()


@cache
def keep_to_usable_cpus() -> None:
    """BLAS, OpenMP and TensorFlow overlook a quota, and would spend it on a thread for each of the host's CPUs.

    This holds for the whole process. It never raises a limit, nor changes a variable that is set.
    """
    if usable_cpus() >= (os.cpu_count() or 1):
        return
    for library in ThreadpoolController().lib_controllers:
        library.set_num_threads(min(library.num_threads, usable_cpus()))
    for name in _THREAD_COUNTS:  # for the libraries that have not started yet
        os.environ.setdefault(name, str(usable_cpus()))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For small products, after which further threads would spin on cores that other workers or TensorFlow need."""
    # threadpoolctl's own limiter gathers so much about each library that it would show in the time of a parse.
    counts = [(library, library.num_threads) for library in _blas_libraries()]
    for library, _ in counts:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in counts:
            library.set_num_threads(count)


@cache
def _blas_libraries() -> list[LibController]:
    return ThreadpoolController().select(user_api="blas").lib_controllers
