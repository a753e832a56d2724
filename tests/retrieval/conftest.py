import pytest

from rasa_nlu_ext.cli.main import main


@pytest.fixture
def command(capsys):
    """Runs `rasa-nlu-ext`, checks its exit status, and gives what it printed: its errors, if it was to fail."""

    def run(*arguments, status=0):
        try:
            got = main(list(map(str, arguments)))
        except SystemExit as stop:
            got = stop.code
        printed = capsys.readouterr()
        assert got == status, printed.err
        return printed.err if status else printed.out

    return run
