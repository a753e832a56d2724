"""The rules. Each is a module in `rules/` with a docstring and a function `check(context)` that yields findings."""

import pkgutil
from importlib import import_module
from types import ModuleType

from rasa_nlu_ext.checks import rules

# Reported by the runner, since it is about the other rules' findings.
STALE_BASELINE = "stale-baseline"
RULE_NAMES = tuple(module.name.replace("_", "-") for module in pkgutil.iter_modules(rules.__path__))


def load_rule(name: str) -> ModuleType:
    return import_module(f"{rules.__name__}.{name.replace('-', '_')}")


def summary_of(name: str) -> str:
    if name == STALE_BASELINE:
        return "A baseline entry that no longer matches a finding."
    return (load_rule(name).__doc__ or name).splitlines()[0]
