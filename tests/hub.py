"""A stand-in for the Hugging Face hub on loopback, with one small sentence-transformers model."""

import hashlib
import json
import random
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.checkpoints import make_checkpoint

COMMIT = "c0ffee" + "0" * 34
MODEL = f"owner/tiny@{COMMIT}"
_DRAW = random.Random(0)


def make_sentence_model(folder):
    """Without modules.json or sentence_bert_config.json it still loads, and gives other vectors."""
    make_checkpoint(folder)
    modules = [("Transformer", ""), ("Pooling", "1_Pooling"), ("Normalize", "2_Normalize")]
    (folder / "modules.json").write_text(json.dumps([{"type": kind, "path": path} for kind, path in modules]))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 32}))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({"pooling_mode_max_tokens": True}))
    return folder


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        with suppress(ConnectionError):
            content = self.answer()
            for part in (content[: len(content) // 2], content[len(content) // 2 :]):
                time.sleep(_DRAW.uniform(0, self.server.slowness))
                self.wfile.write(part)

    def answer(self):
        name, headers = self.path.partition(f"/resolve/{COMMIT}/")[2], {"X-Repo-Commit": COMMIT}
        if self.path.startswith("/api/models/owner/tiny"):
            siblings = [{"rfilename": name} for name in self.server.files]
            status, content = 200, json.dumps({"id": "owner/tiny", "sha": COMMIT, "siblings": siblings}).encode()
        elif name in self.server.files and name not in self.server.withheld:
            whole, start = self.server.files[name], int(self.headers.get("Range", "bytes=0-")[6:-1])
            status, content = 206 if start else 200, whole[start:]
            # The hub's tags are Git's: SHA-256 for large files, and the blob's name for the rest.
            blob = b"blob %d\0%b" % (len(whole), whole)
            tag = hashlib.sha256(whole) if name.endswith(".safetensors") else hashlib.sha1(blob)
            headers["ETag"] = f'"{tag.hexdigest()}"'
        else:
            status, content = 404, b""
        self.send_response(status)
        for key, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(key, value)
        self.end_headers()
        return content

    def log_message(self, *_):
        pass


@contextmanager
def hub_serving(folder, *, slowness=0.0):
    """Yields the server. `url` is its address, and files named in `withheld` cannot be had."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}
        server.url, server.slowness, server.withheld = f"http://127.0.0.1:{server.server_port}", slowness, set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
