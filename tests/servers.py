"""Servers that tests start on loopback, and stop again."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
_USUAL_CACHE = os.environ.get("XDG_CACHE_HOME", "")  # before the tests move it
_NO_INSTALLER = 3
_PATIENCE_SECONDS = 600
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, ready_url, folder, **options):
    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, start_new_session=True, **options)
    try:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            with suppress(OSError), direct.open(ready_url, timeout=30):
                break
            time.sleep(0.3)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def opensearch():
    """Gives the URL of conda-forge's build, which has no k-NN plugin."""
    environment = os.environ | {"XDG_CACHE_HOME": _USUAL_CACHE}
    done = subprocess.run([ROOT / "scripts" / "install-opensearch"], env=environment, capture_output=True, text=True)
    if done.returncode == _NO_INSTALLER and os.environ.get("CI") != "true":
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    prefix, port = Path(done.stdout.strip()), free_port()
    home = prefix / "libexec" / "opensearch"

    with tempfile.TemporaryDirectory() as scratch:
        # The server gets a home of its own, since it makes folders there. Its programs are linked.
        folder = Path(scratch)
        for name in "bin", "config":
            shutil.copytree(home / name, folder / name)
        for name in "lib", "modules":
            (folder / name).symlink_to(home / name)
        for name in "plugins", "logs", "tmp":
            (folder / name).mkdir()
        (folder / "config" / "jvm.options").write_text(
            "-Xms384m\n-Xmx384m\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n-Djava.security.manager=allow\n"
            f"-Djava.io.tmpdir={folder / 'tmp'}\n"
        )
        (folder / "config" / "opensearch.yml").write_text(
            f"network.host: 127.0.0.1\nhttp.port: {port}\ntransport.port: {free_port()}\ndiscovery.type: single-node\n"
            "cluster.routing.allocation.disk.threshold_enabled: false\n"
        )
        account = {}
        if os.geteuid() == 0:  # OpenSearch refuses to run as root
            nobody = pwd.getpwnam("nobody")
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in [folder, *folder.rglob("*")]:
                os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
        variables = {"PATH": os.defpath, "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm")}
        variables["OPENSEARCH_TMPDIR"] = str(folder / "tmp")
        url = f"http://127.0.0.1:{port}"
        ready = f"{url}/_cluster/health?wait_for_status=yellow"
        with serving([folder / "bin" / "opensearch"], ready, folder, env=variables, **account):
            yield url
