"""Downloads through the hub's real client, from a stand-in hub."""

import shutil
from functools import partial

import huggingface_hub
import pytest

from rasa_nlu_ext.encoders.hub import download
from rasa_nlu_ext.errors import UserError
from tests.hub import COMMIT, hub_serving, make_sentence_model

NAME = "owner/tiny"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with hub_serving(make_sentence_model(tmp_path / "model")) as server:
        server.offline = False

        def call(function, *arguments, **keywords):
            where = {"endpoint": server.url, "cache_dir": tmp_path / "home/hub", "token": False}
            return function(*arguments, **keywords, **where, local_files_only=server.offline)

        for name in ("snapshot_download", "hf_hub_download"):
            monkeypatch.setattr(huggingface_hub, name, partial(call, getattr(huggingface_hub, name)))
        yield server


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.parametrize("missing", ["sentence_bert_config.json", "model.safetensors"])
def test_half_a_download_is_not_used_offline_and_is_finished_online(hub, missing):
    hub.withheld = {missing}
    with pytest.raises(UserError, match="Could not get"):
        download(NAME, COMMIT)
    hub.withheld, hub.offline = set(), True
    with pytest.raises(UserError, match="run again with the network"):
        download(NAME, COMMIT)
    hub.offline = False
    assert contents(download(NAME, COMMIT)) == hub.files


def test_a_whole_download_works_offline(hub):
    download(NAME, None)
    hub.offline = True
    assert contents(download(NAME, None)) == hub.files


@pytest.mark.parametrize("name", ["1_Pooling/config.json", "model.safetensors"])
def test_an_altered_file_is_refused_offline_and_replaced_online(hub, name):
    (download(NAME, COMMIT) / name).write_bytes(hub.files[name][:-1] + b"?")
    hub.offline = True
    with pytest.raises(UserError, match="network"):
        download(NAME, COMMIT)
    hub.offline = False
    assert contents(download(NAME, COMMIT)) == hub.files


def test_a_sentence_model_that_transformers_fetched_without_its_pooling_is_refused_offline(hub, tmp_path):
    (download(NAME, COMMIT) / "modules.json").unlink()
    shutil.move(tmp_path / "home/hub/models--owner--tiny", tmp_path / "home/hub/models--sentence-transformers--tiny")
    hub.offline = True
    with pytest.raises(UserError, match=r"has no modules\.json"):
        download("sentence-transformers/tiny", COMMIT)


def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_network(hub, tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(UserError, match="set HF_HOME"):
        download(NAME, COMMIT)


def test_weights_in_the_clients_shared_store_are_intact(hub, tmp_path):
    blob = (download(NAME, COMMIT) / "model.safetensors").resolve()
    blob.symlink_to(blob.rename(tmp_path / ("ab" * 32)))
    hub.offline = True
    assert contents(download(NAME, COMMIT)) == hub.files
