import os

import pytest

from rasa_nlu_ext.files import write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    (tmp_path / "nlu.yml").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "nlu.yml", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"nlu.yml": b"old"}


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_root_leaves_a_file_to_its_owner(tmp_path):
    path = tmp_path / "nlu.yml"
    path.touch(mode=0o600)
    os.chown(path, 1234, 5678)
    write_atomically(path, b"new")
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (1234, 5678, 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(tmp_path / "pipe", b"new")
        assert reader.read() == b"new"
