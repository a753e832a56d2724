"""One module a rule; see `checks/registry.py`."""
