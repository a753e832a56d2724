"""What the load and fault scripts share: choosing checks, a JSON line for each result, and the exit status."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

# A result has figures, and `ok`.
Results = Iterator[dict[str, Any]]
Check = Callable[[Any], Results]


def add_choice(parser: argparse.ArgumentParser, checks: Sequence[Check]) -> None:
    names = [check.__name__ for check in checks]
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="default: all")


def run_checks(checks: Iterable[Check], chosen: Sequence[str], subject: Any) -> None:
    """Exits with 1 if any result is not ok."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that servers are stopped on the way out
    failed = False
    for check in checks:
        for result in check(subject) if check.__name__ in chosen else ():
            shown = {key: round(value, 2) if isinstance(value, float) else value for key, value in result.items()}
            print(json.dumps({"check": check.__name__, **shown}, ensure_ascii=False), flush=True)
            failed |= not result["ok"]
    sys.exit(failed)


def enter_own_mounts() -> None:
    """Start this script again in a mount namespace of its own, so that no other process sees what it mounts."""
    if os.environ.get("BENCHMARK_WITH_OWN_MOUNTS") != str(os.getpid()):
        os.environ["BENCHMARK_WITH_OWN_MOUNTS"] = str(os.getpid())
        os.execvp("unshare", ["unshare", "--map-root-user", "--mount", sys.executable, *sys.orig_argv[1:]])
