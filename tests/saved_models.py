"""A small SavedModel with the Universal Sentence Encoder's signature, and a server that answers as Hub does."""

import io
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import tensorflow as tf

WIDTH = 512
WORDS = ["hello", "there", "hi", "pay", "my", "bill"]


class _SentenceEncoder(tf.Module):
    """Like USE, it has variables, and a vocabulary among its assets."""

    def __init__(self, vocabulary, split, seed, as_dict):
        self.split, self.as_dict = split, as_dict
        lines = tf.lookup.TextFileIndex
        reader = tf.lookup.TextFileInitializer(vocabulary, tf.string, lines.WHOLE_LINE, tf.int64, lines.LINE_NUMBER)
        self.table = tf.lookup.StaticVocabularyTable(reader, 200)
        self.vectors = tf.Variable(np.random.default_rng(seed).normal(size=(len(WORDS) + 200, WIDTH)), dtype=tf.float32)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def __call__(self, inputs):
        words = self.split(tf.strings.lower(inputs))
        rows = tf.gather(self.vectors, self.table.lookup(words.values))
        sums = tf.math.unsorted_segment_sum(rows, words.value_rowids(), tf.size(inputs))
        vectors = tf.math.l2_normalize(sums, axis=1)
        return {"outputs": vectors} if self.as_dict else vectors


def make_saved_model(folder, *, seed=0, as_dict=False, split=tf.strings.split):
    vocabulary = folder.with_suffix(".txt")
    vocabulary.write_text("\n".join(WORDS))
    tf.saved_model.save(_SentenceEncoder(str(vocabulary), split, seed, as_dict), str(folder))
    vocabulary.unlink()
    return folder


@contextmanager
def hub_server(folder):
    """Gives the handle of the model in `folder`, and the list of the paths that were asked for."""
    packed, asked = io.BytesIO(), []
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        archive.add(folder, arcname=".")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            status = {"/google/use/4?tf-hub-format=compressed": 302, "/storage/4.tar.gz": 200}.get(self.path, 404)
            self.send_response(status)
            if status == 302:
                self.send_header("Location", "/storage/4.tar.gz")
            self.end_headers()
            self.wfile.write(packed.getvalue() if status == 200 else b"")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/google/use/4", asked
        finally:
            server.shutdown()
