"""What the YAML and JSON readers share."""

from rasa_nlu_ext.data.limits import MAX_EXAMPLE_CHARACTERS
from rasa_nlu_ext.data.records import Block, Dataset, Entry, Fault, Harm
from rasa_nlu_ext.data.source import Edit, OverLimit, Source
from rasa_nlu_ext.data.wording import count, quote


class FileReader:
    """Collects one file's content and faults in `data`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.data = Dataset()
        self._rejections: list[tuple[int, str]] = []

    def report(
        self, harm: Harm, offset: int, message: str, edit: Edit | None = None, *, loses_data: bool = True
    ) -> None:
        self.data.faults.append(Fault(harm, self.source.place(offset), message, edit, loses_data))

    def reject(self, offset: int, message: str) -> None:
        """Note a fault for which Rasa rejects the file. Reading goes on, so that one run shows them all."""
        self._rejections.append((offset, message))

    def finish(self, n_examples: int) -> Dataset:
        for offset, message in self._rejections:
            self.report(Harm.REJECTED_FILE, offset, rejection(message, n_examples))
        return self.data

    def start_block(self, kind: str, name: str, offset: int) -> Block:
        if kind == "intent" and name.count("/") > 1:
            self.reject(offset, f"The intent {quote(name)} has more than one slash. Name it as in 'faq/opening_hours'.")
        block = Block(kind, name, self.source.place(offset))
        self.data.blocks.append(block)
        return block

    def accepts(self, block: Block, text: str, offset: int) -> bool:
        """Whether a text is fit to be an example or an entry of the block."""
        if len(text) > MAX_EXAMPLE_CHARACTERS:
            message = f"This line has over {MAX_EXAMPLE_CHARACTERS:,} characters. Shorten it."
            raise OverLimit(self.source.place(offset), message)
        if not text or text.isspace():
            what = "example" if block.kind == "intent" else f"{block.kind} entry"
            self.report(Harm.MISREAD_LINE, offset, f"Rasa adds an empty {what} to {quote(block.name)}. Delete it.")
            return False
        block.size += 1
        return True

    def add_entry(self, block: Block, text: str, offset: int) -> None:
        if self.accepts(block, text, offset):
            entries = {"synonym": self.data.synonyms, "regex": self.data.regexes, "lookup": self.data.lookups}
            entries[block.kind].append(Entry(block.name, text, self.source.place(offset)))


def rejection(cause: str, n_examples: int) -> str:
    return f"{cause} Rasa rejects the whole file{with_examples(n_examples)}."


def with_examples(n_examples: int) -> str:
    return f", with its {count(n_examples, 'example')}" if n_examples else ""
