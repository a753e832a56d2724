"""Reads `pytorch_model.bin` with no PyTorch, and with no way for the file to run code.

The file is a pickle, beside the raw bytes of its storages. A pickle can call only what `find_class` hands it, and ours
hands out nothing but stand-ins that note where a tensor lies. Nothing that the file names is ever imported.
"""

import math
import pickle
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from rasa_nlu_ext.errors import UserError

_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
_DTYPES = {
    "FloatStorage": "<f4",
    "DoubleStorage": "<f8",
    "HalfStorage": "<f2",
    "BFloat16Storage": "<u2",
    "LongStorage": "<i8",
    "IntStorage": "<i4",
    "ByteStorage": "u1",
    "BoolStorage": "?",
}


class _Storage(NamedTuple):
    key: str
    dtype: str


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _StateDict(dict):
    """PyTorch hangs version numbers on its OrderedDict, which are of no use here."""

    def __setstate__(self, state: object) -> None:
        pass


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.dtypes: dict[str, str] = {}  # of each storage met

    def find_class(self, module: str, name: str) -> Any:
        # Each function is a new one, because a pickle can also set attributes on whatever it is given.
        if (module, name) == ("collections", "OrderedDict"):
            return lambda *items: _StateDict(*items)
        if module == "torch._utils" and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda storage, offset, shape, strides, *_: _Tensor(storage, offset, shape, strides)
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda tensor, *_: tensor
        if module in ("torch", "torch.cuda") and name in _DTYPES:
            return _DTYPES[name]
        raise UserError(
            f"The model's pytorch_model.bin holds more than weights: it asks for {f'{module}.{name}'[:80]!r}. Nothing "
            "in it was run. If you trust the file, load it with PyTorch and save its weights as model.safetensors."
        )

    def persistent_load(self, identifier: Any) -> _Storage:
        _, dtype, key, _, _, *view = identifier
        if dtype not in _DTYPES.values() or any(view):
            raise ValueError("unknown kind of storage")
        self.dtypes[key] = dtype
        return _Storage(key, dtype)


def read_torch_file(path: Path) -> dict[str, np.ndarray]:
    """The tensors of a state dict, as float32. Raises ValueError for a damaged file."""
    with path.open("rb") as file:
        read = _read_zip if file.read(2) == b"PK" else _read_legacy
        file.seek(0)
        try:
            state, storage = read(file)
            return {name: _array(item, storage) for name, item in state.items() if isinstance(item, _Tensor)}
        except UserError:
            raise
        except Exception as error:  # a broken pickle can raise nearly anything
            raise ValueError(f"{path.name} is cut off, or is no PyTorch state dict ({error!r:.100})") from error


def _read_zip(file: IO[bytes]) -> tuple[Any, Callable[[str], bytes]]:
    """The format since PyTorch 1.6."""
    archive = zipfile.ZipFile(file)
    if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
        raise ValueError("PyTorch compresses nothing")
    root = archive.namelist()[0].partition("/")[0]
    with archive.open(f"{root}/data.pkl") as pickled:
        return _Unpickler(pickled).load(), lambda key: archive.read(f"{root}/data/{key}")


def _read_legacy(file: IO[bytes]) -> tuple[Any, Callable[[str], bytes]]:
    """Five pickles (magic number, version, system, state dict, storage keys), then each storage's size and bytes."""
    if _Unpickler(file).load() != _LEGACY_MAGIC:
        raise ValueError("wrong magic number")
    for _ in "version", "system":
        _Unpickler(file).load()
    unpickler, storages = _Unpickler(file), {}
    state = unpickler.load()
    for key in _Unpickler(file).load():
        storages[key] = file.read(int.from_bytes(file.read(8), "little") * np.dtype(unpickler.dtypes[key]).itemsize)
    return state, storages.__getitem__


def _array(tensor: _Tensor, storage: Callable[[str], bytes]) -> np.ndarray:
    values = np.frombuffer(storage(tensor.storage.key), tensor.storage.dtype)
    if math.prod(tensor.shape) > len(values):
        raise ValueError("a tensor is larger than its storage")
    # This constructor checks that the strides stay within the buffer.
    strides = [step * values.itemsize for step in tensor.strides]
    array: np.ndarray = np.ndarray(tensor.shape, values.dtype, values, tensor.offset * values.itemsize, strides)
    if tensor.storage.dtype == _DTYPES["BFloat16Storage"]:
        return from_bfloat16(array)
    return array.astype(np.float32, copy=False)


def from_bfloat16(bits: np.ndarray) -> np.ndarray:
    """NumPy lacks the type. It is the upper half of a float32."""
    return (bits.astype(np.uint32) << 16).view(np.float32)
