import tarfile

from tests.project import ours


def pipeline(*others, **options):
    return [ours("Tokenizer"), *others, ours("BertCRFExtractor", **options), "EntitySynonymMapper"]


def found(bot, text):
    """Each entity as its text and type, then any role and group."""
    return [
        (text[entity["start"] : entity["end"]], *(entity[key] for key in ("entity", "role", "group") if key in entity))
        for entity in bot.parse(text)["entities"]
    ]


def stored(bot, name):
    """The bytes of one of the extractor's files in the bot's archive."""
    with tarfile.open(bot.archive) as archive:
        (member,) = (member for member in archive if "BertCRFExtractor" in member.name and member.name.endswith(name))
        return archive.extractfile(member).read()
