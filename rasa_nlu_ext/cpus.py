"""How many threads native libraries may use."""

import os
from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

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


def one_blas_thread() -> AbstractContextManager:
    """For one message's small products, after which further threads would spin on the cores of other workers."""
    return _blas().limit(limits=1)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")  # finding the libraries takes milliseconds
