"""Print what a trained model makes of some messages: python parse.py MODEL MESSAGE..."""

import asyncio
import logging
import sys

logging.captureWarnings(True)  # Rasa's imports warn at length

from rasa.core.agent import Agent  # noqa: E402
from rasa.utils.log_utils import configure_structlog  # noqa: E402

configure_structlog(logging.ERROR)
agent = Agent.load(sys.argv[1])
for text in sys.argv[2:]:
    parsed = asyncio.run(agent.parse_message(text))
    entities = "  ".join(f"{entity.get('role', entity['entity'])}={entity['value']}" for entity in parsed["entities"])
    print(f"{text:45} {parsed['intent']['name']:16} {parsed['intent']['confidence']:.2f}  {entities}")
