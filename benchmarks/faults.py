"""Kill, starve and damage training, downloads, caches and `validate --fix`, and see that nothing is lost or wrong.

    python -m benchmarks.faults

All happens in a scratch folder, with a small random encoder from a stand-in hub on loopback. It needs Linux and
`unshare`. Prints a JSON line for each case, and exits with 1 after any fault.
"""

import argparse
import os
import random
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.faults_jobs import Job, Outcome, encode, fix, serve, train
from benchmarks.faults_machine import Machine, Tally, damage, small_disk
from benchmarks.verdicts import Results, add_choice, enter_own_mounts, run_checks
from tests.hub import hub_serving, make_sentence_model

NEEDS_NETWORK = r"(Check the name and the|again with the) network"
NO_ROOM = r"No space left on device|database or disk is full"
TRAIN_AGAIN = r"damaged .* train again"
# Rasa unpacks the archive before any of our code runs, and passes on what Python's gzip and tar readers say.
UNREADABLE_ARCHIVE = r"_extract_archive_to_directory|_load_metadata|_initialize_model_storage"
# Trainings in one folder share Rasa's cache, and the newest archive may be the one that the other is still writing.
CLASH_IN_RASA = rf"rasa/engine/caching\.py|{UNREADABLE_ARCHIVE}"


class Rig:
    """A machine to harm, and what each job does on an unharmed one."""

    def __init__(self, folder: Path, hub_url: str, *, n_trials: int, seed: int) -> None:
        self.machine, self.new = Machine(folder / "machine", hub_url), Machine(folder / "new", hub_url)
        self.new.set_up()
        self.after = {job: Machine(folder / job.__name__, hub_url) for job in (encode, train, fix)}
        self.usual: dict[Job, Outcome] = {}
        for job, copy in self.after.items():
            self.machine.become(self.new)
            self.usual[job] = self.machine.run(job)
            if self.usual[job].result is None:
                raise SystemExit(f"{job.__name__} fails with no fault:\n{self.usual[job].output}")
            copy.become(self.machine)
        self.usual[serve] = self.usual[train]
        self._n_trials, self._seed = n_trials, seed

    def trials(self, tally: Tally, start: Machine, *, share: float = 1) -> Iterator[random.Random]:
        """Each begins on a copy of `start`. Afterwards, every file of the user's is as it was or wholly fixed."""
        before, fixed = start.user_files(), self.after[fix].user_files()
        for number in range(max(1, round(self._n_trials * share))):
            self.machine.become(start)
            yield random.Random(f"{self._seed} {tally.case} {number}")
            now = self.machine.user_files()
            lost = [str(path) for path in before if now.get(path) not in (before[path], fixed[path])]
            tally.require(not lost, f"files lost or spoilt: {lost}")
            tally.counts["trials"] += 1

    def expect(self, tally: Tally, what: str, job: Job, *, may_say: str | None = None, **how: Any) -> None:
        outcome = self.machine.run(job, **how)
        tally.judge(f"{what}, then {job.__name__} {how or ''}", outcome, self.usual[job].result, may_say=may_say)

    def sizes_after(self, job: Job, folder: Path) -> list[int]:
        copy = self.after[job].root / folder.relative_to(self.machine.root)
        return sorted(path.stat().st_size for path in _files(copy) if not path.is_symlink())

    def kill(self, tally: Tally, job: Job, draw: random.Random, *, written: Path) -> str:
        """At a random time, or at a random byte of a file such as the job writes in `written`."""
        size, seconds = draw.choice(self.sizes_after(job, written)), self.usual[job].seconds
        moment = draw.choice([{"kill_after": draw.uniform(0, seconds)}, {"kill_at_byte": draw.randrange(size)}])
        tally.counts["killed"] += self.machine.run(job, **moment).killed
        return f"{job.__name__} {moment}"


def kills(rig: Rig) -> Results:
    machine = rig.machine
    tally = Tally("download")
    for draw in rig.trials(tally, rig.new, share=2):
        what = rig.kill(tally, encode, draw, written=machine.hub_cache)
        rig.expect(tally, what, encode, offline=True, may_say=NEEDS_NETWORK)
        rig.expect(tally, what, encode)
    yield _after_kills(tally)

    tally = Tally("cache write")
    for draw in rig.trials(tally, rig.after[encode]):
        shutil.rmtree(machine.our_cache / "encoders" if draw.random() < 0.5 else machine.our_cache)
        (machine.our_cache / "vectors-1.sqlite").unlink(missing_ok=True)
        rig.expect(tally, rig.kill(tally, encode, draw, written=machine.our_cache), encode, offline=True)
    yield _after_kills(tally)

    tally = Tally("--fix")
    for draw in rig.trials(tally, rig.new):
        rig.expect(tally, rig.kill(tally, fix, draw, written=machine.bot / "untidy"), fix)
    yield _after_kills(tally)

    tally = Tally("training")
    for draw in rig.trials(tally, rig.new, share=0.5):
        what = rig.kill(tally, train, draw, written=machine.bot / draw.choice(["models", ".rasa"]))
        if any(machine.bot.glob("models/*")):
            rig.expect(tally, what, serve, may_say=UNREADABLE_ARCHIVE)
        rig.expect(tally, what, train)
    yield _after_kills(tally)


def full_disk(rig: Rig) -> Results:
    machine = rig.machine
    cases = [
        ("home", encode, machine.home, r"No space left on device.*HF_HOME", 1),
        ("--fix", fix, machine.bot, r"No space left on device\. It is unchanged", 0.5),
        ("training", train, machine.root, NO_ROOM, 0.5),
    ]
    for case, job, folder, may_say, share in cases:
        tally = Tally(case)
        sizes = rig.sizes_after(job, folder)
        needed = max(sizes) if job is fix else sum(sizes)
        for draw in rig.trials(tally, rig.new, share=share):
            free = int(needed * draw.random() ** 2)
            with small_disk(folder, free_bytes=free):
                rig.expect(tally, f"{free} bytes free", job, may_say=may_say)
            rig.expect(tally, f"{free} bytes free, and room made", job)
        tally.require(tally.counts["stopped_and_explained"] > 0, "the disk never ran full")
        yield tally.result()


def read_only_home(rig: Rig) -> Results:
    machine, tally = rig.machine, Tally("empty home")
    for _ in rig.trials(tally, rig.new, share=0):
        with small_disk(machine.home, read_only=True):
            rig.expect(tally, "read-only", encode, may_say=r"Read-only file system.*HF_HOME")
            rig.expect(tally, "read-only", train, hub_home=machine.temporary / "hub")
            shutil.rmtree(machine.temporary / "hub")
            rig.expect(tally, "read-only", serve, offline=True)
    yield tally.result()

    tally = Tally("warm caches")
    for _ in rig.trials(tally, rig.after[encode], share=0):
        with small_disk(machine.home, read_only=True):
            rig.expect(tally, "read-only", encode)
            rig.expect(tally, "read-only", train, offline=True)
    yield tally.result()


def two_at_once(rig: Rig) -> Results:
    cases = [(encode, None, 0.5), (fix, "changed while .*Run again", 0.5), (train, CLASH_IN_RASA, 0.15)]
    for job, may_say, share in cases:
        tally = Tally(job.__name__)
        for _ in rig.trials(tally, rig.new, share=share):
            with ThreadPoolExecutor(2) as pool:
                for outcome in pool.map(rig.machine.run, [job, job]):
                    tally.judge("together", outcome, rig.usual[job].result, may_say=may_say)
            rig.expect(tally, "two runs", job)
        yield tally.result()


def damaged_files(rig: Rig) -> Results:
    machine = rig.machine
    tally = Tally("download")
    for draw in rig.trials(tally, rig.after[encode]):
        shutil.rmtree(machine.our_cache)
        what = damage(draw.choice(_files(next(machine.hub_cache.glob("*/blobs")))), draw)
        rig.expect(tally, what, encode, offline=True, may_say=NEEDS_NETWORK)
        rig.expect(tally, what, encode)
    yield tally.result()

    tally = Tally("our caches")
    for draw in rig.trials(tally, rig.after[encode], share=2):
        rig.expect(tally, damage(draw.choice(_files(machine.our_cache)), draw), encode, offline=True)
    yield tally.result()

    tally = Tally("archive")
    for draw in rig.trials(tally, rig.after[train]):
        what = damage(next(machine.bot.glob("models/*")), draw)
        rig.expect(tally, what, serve, may_say=f"{TRAIN_AGAIN}|{UNREADABLE_ARCHIVE}")
    yield tally.result()

    tally = Tally("file in the archive")
    for draw in rig.trials(tally, rig.after[train]):
        archive, unpacked = next(machine.bot.glob("models/*")), machine.temporary / "unpacked"
        shutil.unpack_archive(archive, unpacked)
        what = damage(draw.choice(_our_files(unpacked)), draw)
        shutil.make_archive(str(archive).removesuffix(".tar.gz"), "gztar", unpacked)
        rig.expect(tally, what, serve, may_say=TRAIN_AGAIN)
    yield tally.result()

    tally = Tally("Rasa's cache")
    for draw in rig.trials(tally, rig.after[train], share=0.25):
        rig.expect(tally, damage(draw.choice(_our_files(machine.bot / ".rasa")), draw), train, may_say=TRAIN_AGAIN)
    yield tally.result()


def _after_kills(tally: Tally) -> dict:
    tally.require(tally.counts["killed"] > 0, "no kill came in time")
    return tally.result()


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)


def _our_files(folder: Path) -> list[Path]:
    return [path for manifest in sorted(folder.rglob("manifest.json")) for path in _files(manifest.parent)]


CHECKS = [kills, full_disk, read_only_home, two_at_once, damaged_files]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=20, help="for most cases; slow ones get fewer (default: 20)")
    parser.add_argument("--seed", type=int, default=0)
    add_choice(parser, CHECKS)
    arguments = parser.parse_args()

    enter_own_mounts()
    for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING", "RASA_"))]:
        del os.environ[name]  # they could lead to the user's own caches
    os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")
    with (
        tempfile.TemporaryDirectory() as scratch,
        hub_serving(make_sentence_model(Path(scratch, "model")), slowness=0.1) as hub,
    ):
        rig = Rig(Path(scratch), hub.url, n_trials=arguments.trials, seed=arguments.seed)
        run_checks(CHECKS, arguments.only, rig)


if __name__ == "__main__":
    main()
