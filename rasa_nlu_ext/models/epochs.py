"""What the TensorFlow training loops share: the course of the learning rate, and the progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from rasa_nlu_ext.cpus import one_blas_thread

_WARM_UP = 0.1
_BAR = "{desc}: {percentage:3.0f}%|{bar}| epoch {n:.1f}/{total} [{elapsed}<{remaining}{postfix}]"


def rate_factor(progress: float) -> float:
    """Up from 0 to 1 during the warm-up, and down again to 0 at the end."""
    return max(0, min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP)))


@contextmanager
def epoch_bar(title: str, n_epochs: int) -> Iterator[tqdm]:
    with one_blas_thread(), tqdm(total=n_epochs, desc=title, bar_format=_BAR, mininterval=1) as bar:
        yield bar
