"""Measures the data checker, and fits the weights of its statistical rules.

    python benchmarks/checker.py quality SETS    planted faults and split intents found
    python benchmarks/checker.py fit SETS        prints WEIGHTS for checks/suspicion.py
    python benchmarks/checker.py speed SETS --bots BOT...    beside `rasa data validate`, and as a hook
    python benchmarks/checker.py scale SETS      150,000 examples, and a lookup of 200,000
    python benchmarks/checker.py report SETS --bots BOT...   and 15,000 examples in 600 intents; needs Chromium

SETS is a folder of data sets, each a folder with a train.yml. clinc150/oos.yml supplies the foreign sentences.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from rasa_nlu_ext.checks.run import open_context, validate
from rasa_nlu_ext.checks.settings import Settings
from rasa_nlu_ext.data import load_examples

ENGLISH_SETS = ("hwu64-10", "banking77-10", "hint3-curekart", "hint3-sofmattress", "hwu64", "banking77")
OTHER_SETS = ("hwu20-ru", "smp2019")
MISLABELLED_SHARE, FOREIGN_SHARE, N_SPLITS = 0.04, 0.02, 3
SOUND, MISLABELLED, FOREIGN = range(3)
# Any sentence may belong in these.
OPEN_INTENTS = ("general_quirky", "qa_factoid")
FIRST_FITTING_SEED = 100


@dataclass(frozen=True)
class Row:
    text: str
    label: str
    fault: int = SOUND


@cache
def read(path: Path) -> list[Row]:
    return [Row(example.text, example.label) for example in load_examples([path])]


def spoil(rows: list[Row], foreign: list[Row], chance: random.Random) -> list[Row]:
    labels = sorted({row.label for row in rows})
    moved = set(chance.sample(range(len(rows)), round(MISLABELLED_SHARE * len(rows))))
    spoiled = [
        Row(row.text, chance.choice([label for label in labels if label != row.label]), MISLABELLED)
        if index in moved
        else row
        for index, row in enumerate(rows)
    ]
    hosts = [label for label in labels if label not in OPEN_INTENTS]
    strangers = chance.sample(foreign, round(FOREIGN_SHARE * len(rows))) if foreign else []
    return spoiled + [Row(row.text, chance.choice(hosts), FOREIGN) for row in strangers]


def split(rows: list[Row], chance: random.Random) -> tuple[list[Row], list[set[str]]]:
    """Cuts some intents in two at random."""
    sizes = Counter(row.label for row in rows)
    cut = chance.sample(sorted(label for label in sizes if sizes[label] >= 10), N_SPLITS)
    moved = set()
    for label in cut:
        moved |= set(chance.sample([index for index, row in enumerate(rows) if row.label == label], sizes[label] // 2))
    halved = [replace(row, label=f"{row.label}_half") if index in moved else row for index, row in enumerate(rows)]
    return halved, [{label, f"{label}_half"} for label in cut]


def write(rows: Iterable[Row], path: Path) -> dict[int, Row]:
    """Writes the rows as NLU YAML, and returns them by line."""
    lines, by_line, label = ["nlu:"], {}, None
    for row in sorted(rows, key=lambda row: row.label):
        if row.label != label:
            label = row.label
            lines += [f"- intent: {json.dumps(label, ensure_ascii=False)}", "  examples: |"]
        lines.append(f"    - {row.text}")
        by_line[len(lines)] = row
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return by_line


def spoiled_set(sets: Path, name: str, chance: random.Random, rows: list[Row] | None = None) -> list[Row]:
    foreign = [] if name in OTHER_SETS else read(sets / "clinc150" / "oos.yml")
    return spoil(rows or read(sets / name / "train.yml"), foreign, chance)


def quality(sets: Path, scratch: Path, n_seeds: int) -> None:
    file = scratch / "nlu.yml"
    settings = Settings(paths=(file,), select=("outlier", "mislabel", "overlap"))
    print(
        "| Set | Precision | Recall | F1 | Splits in the top five | Flagged when unspoiled |\n|---|---|---|---|---|---|"
    )
    for name in (*ENGLISH_SETS, *OTHER_SETS):
        n_hits = n_flagged = n_planted = n_splits_found = 0
        for seed in range(n_seeds):
            chance = random.Random(seed)
            rows = spoiled_set(sets, name, chance)
            by_line = write(rows, file)
            flagged = [by_line[f.place.line] for f in validate(settings).findings if f.rule != "overlap"]
            n_hits += sum(row.fault != SOUND for row in flagged)
            n_flagged += len(flagged)
            n_planted += sum(row.fault != SOUND for row in rows)
            if name != "hwu20-ru":  # its intents are too small to cut
                rows, pairs = split(rows, chance)
                write(rows, file)
                found = sorted((f for f in validate(settings).findings if f.rule == "overlap"), key=lambda f: -f.score)
                n_splits_found += sum(set(finding.details["intents"]) in pairs for finding in found[:5])
        n_rows = len(write(read(sets / name / "train.yml"), file))
        n_unspoiled = sum(finding.rule != "overlap" for finding in validate(settings).findings)
        splits = "" if name == "hwu20-ru" else f"{n_splits_found} of {N_SPLITS * n_seeds}"
        print(
            f"| {name} | {100 * n_hits / max(n_flagged, 1):.1f} | {100 * n_hits / n_planted:.1f} "
            f"| {200 * n_hits / (n_flagged + n_planted):.1f} | {splits} | {n_unspoiled / n_rows:.1%} |",
            flush=True,
        )


def fitting_sets(sets: Path) -> Iterator[tuple[str, list[Row]]]:
    """Spoiled copies of whole sets, and of parts as small as a new bot."""
    for name in (*ENGLISH_SETS, *OTHER_SETS, "clinc150-10"):
        n_copies = min(20, max(1, 4000 // len(read(sets / name / "train.yml"))))
        for seed in range(n_copies):
            yield name, spoiled_set(sets, name, random.Random(FIRST_FITTING_SEED + seed))
    for name in ("hwu64", "banking77", "clinc150-10", "hint3-sofmattress", "smp2019"):
        rows = read(sets / name / "train.yml")
        for seed in range(12):
            chance = random.Random(FIRST_FITTING_SEED + seed)
            labels = chance.sample(sorted({row.label for row in rows}), (3, 5, 8, 12)[seed % 4])
            intents = [[row for row in rows if row.label == label] for label in labels]
            part = [row for own in intents for row in chance.sample(own, min(len(own), (8, 15, 30)[seed % 3]))]
            yield f"parts {seed % 2}", spoiled_set(sets, name, chance, part)
    # The foreign sentences are all long. Without short ones too, the model would learn that length is the fault.
    endings = [Row(" ".join(row.text.split()[-3:]), "") for row in read(sets / "clinc150" / "oos.yml")]
    for name in ENGLISH_SETS[:4]:
        for seed in range(6):
            chance = random.Random(2 * FIRST_FITTING_SEED + seed)
            yield f"short {name}", spoil(read(sets / name / "train.yml"), endings, chance)


def fit(sets: Path, scratch: Path) -> None:
    from sklearn.linear_model import LogisticRegression

    file = scratch / "nlu.yml"
    tables, faults, groups = [], [], []
    for group, rows in fitting_sets(sets):
        by_line = write(rows, file)
        semantics = open_context(Settings(paths=(file,))).semantics
        tables.append(np.column_stack(list(semantics.measures.table.values())))
        faults += [by_line[example.line].fault for example in semantics.examples]
        groups += [group] * len(semantics.examples)
    table, sizes = np.concatenate(tables), Counter(groups)
    centre = table.mean(axis=0)
    model = LogisticRegression(C=3, max_iter=1000)
    model.fit(table - centre, faults, sample_weight=[3000 / sizes[group] for group in groups])
    weights = (model.coef_[1:] - model.coef_[SOUND]).round(2)
    weights[:, 0] += model.intercept_[1:] - model.intercept_[SOUND] - weights @ centre
    for name, (mislabelled, foreign) in zip(semantics.measures.table, weights.T, strict=True):
        print(f'    "{name}": ({mislabelled:.2f}, {foreign:.2f}),')


def timed(command: list[str], folder: Path, **environment: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole process."""
    environment = {**os.environ, "RASA_TELEMETRY_ENABLED": "false", **environment}
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", *command],
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} failed in {folder}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def speed(sets: Path, scratch: Path, bots: list[Path]) -> None:
    commands = {
        "rasa": ["rasa", "data", "validate"],
        "ours": ["rasa_nlu_ext", "validate"],
        "pre-commit": ["pre_commit", "run"],
    }
    for bot in bots:
        copy = Path(shutil.copytree(bot, scratch / bot.name, ignore=shutil.ignore_patterns(".git")))
        # Rasa's own checks alone, with our importer off.
        config = (copy / "config.yml").read_text(encoding="utf-8")
        (copy / "config.yml").write_text(
            config.replace("rasa_nlu_ext.ValidatingImporter", "RasaFileImporter"), encoding="utf-8"
        )
        add_hook(copy)
        timed(commands["pre-commit"], copy)
        example = load_examples([copy])[0]
        lines = Path(example.path).read_text(encoding="utf-8").split("\n")
        seconds = defaultdict(list)
        for name, command in [*commands.items()] * 3:
            lines[example.line - 1] += f" {random.randrange(10**6)}"
            Path(example.path).write_text("\n".join(lines), encoding="utf-8")
            subprocess.run(["git", "add", "."], cwd=copy, check=True, capture_output=True)
            seconds[name].append(timed(command, copy)[0])
        print(f"{bot.name}:", ", ".join(f"{name} {statistics.median(own):.2f} s" for name, own in seconds.items()))
    cold = timed([*commands["ours"], str(sets / "clinc150" / "train.yml")], scratch, **cold_cache(sets, scratch))
    print("clinc150, cold: {:.1f} s, {:.0f} MB".format(*cold))


def add_hook(bot: Path) -> None:
    """Makes the folder a repository with our hook. The installed command stands in for the hook's own environment."""
    (hook,) = yaml.safe_load((Path(__file__).parents[1] / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    (bot / ".pre-commit-config.yaml").write_text(json.dumps(config), encoding="utf-8")
    for words in ["init"], ["add", "."]:
        subprocess.run(["git", *words], cwd=bot, check=True, capture_output=True)


def cold_cache(sets: Path, scratch: Path) -> dict[str, str]:
    """The environment of a machine that has the encoder, but no vectors of a large set."""
    downloads = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface")
    environment = {"XDG_CACHE_HOME": str(scratch / "cache"), "HF_HOME": os.environ.get("HF_HOME", str(downloads))}
    write(read(sets / "hwu64-10" / "train.yml")[:20], scratch / "few.yml")
    timed(["rasa_nlu_ext", "validate", "few.yml"], scratch, **environment)
    return environment


def scale(sets: Path, scratch: Path) -> None:
    rows, cold = read(sets / "clinc150" / "train.yml"), cold_cache(sets, scratch)
    endings = ("", " please", " now", " thanks", " today", " for me", " again", " ok", " quickly", " my friend")
    for n_copies, state in (10, "cold"), (10, "cached"), (1, "cached"):
        write(
            (replace(row, text=row.text + ending) for row in rows for ending in endings[:n_copies]), scratch / "nlu.yml"
        )
        seconds, megabytes = timed(["rasa_nlu_ext", "validate", "nlu.yml"], scratch, **cold)
        print(f"{n_copies * len(rows):,} examples, {state}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
    for size in (20_000, 200_000):
        entries = "".join(f"    - place number {number}\n" for number in range(size))
        (scratch / "lookup.yml").write_text(f"nlu:\n- lookup: place\n  examples: |\n{entries}", encoding="utf-8")
        seconds, megabytes = timed(["rasa_nlu_ext", "validate", "few.yml", "lookup.yml"], scratch, **cold)
        print(f"a lookup of {size:,}: {seconds:.1f} s, {megabytes:.0f} MB")


def report(sets: Path, scratch: Path, bots: list[Path]) -> None:
    from playwright.sync_api import sync_playwright

    rows = sorted(read(sets / "clinc150" / "train.yml"), key=lambda row: (row.label, row.text))
    large, page = scratch / "clinc150-in-600.yml", scratch / "report.html"
    write((replace(row, label=f"{row.label}_{index // 25 % 4}") for index, row in enumerate(rows)), large)
    for data in (*bots, large):
        timed(["rasa_nlu_ext", "validate", str(data.resolve())], scratch)  # caches the vectors
        seconds, megabytes = timed(["rasa_nlu_ext", "report", str(data.resolve())], scratch)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            tab = browser.new_page(offline=True)
            start = time.perf_counter()
            tab.goto(page.as_uri())
            tab.wait_for_selector("body[aria-busy=false]")
            opening = time.perf_counter() - start
        size = page.stat().st_size / 10**6
        print(f"{data.name}: {seconds:.1f} s, {megabytes:.0f} MB; the page has {size:.1f} MB, opens in {opening:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=("quality", "fit", "speed", "scale", "report"))
    parser.add_argument("sets", type=lambda path: Path(path).resolve())
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--bots", type=Path, nargs="*", default=[])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tasks = {
            "quality": (quality, arguments.seeds),
            "fit": (fit,),
            "speed": (speed, arguments.bots),
            "scale": (scale,),
            "report": (report, arguments.bots),
        }
        task, *options = tasks[arguments.task]
        task(arguments.sets, Path(folder), *options)


if __name__ == "__main__":
    main()
