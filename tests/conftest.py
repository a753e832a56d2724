import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.checkpoints import make_checkpoint

os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3", SQLALCHEMY_SILENCE_UBER_WARNING="1")
# Downloads are kept between runs, wherever the tests move our own caches.
os.environ.setdefault("HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "huggingface")))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "rasa-nlu-ext"


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a small random BERT, as `model:` takes it."""
    return str(make_checkpoint(tmp_path_factory.mktemp("tiny") / "bert"))


@pytest.fixture
def project(tmp_path):
    """A bot's folder, with a Rasa cache of its own, trained in this process."""
    from tests.project import Project

    return Project(tmp_path / "bot")
