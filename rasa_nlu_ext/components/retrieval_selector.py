"""`rasa_nlu_ext.RetrievalSelector`."""

from dataclasses import dataclass
from pathlib import Path

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.constants import DEFAULT_NLU_FALLBACK_INTENT_NAME, INTENT_MESSAGE_PREFIX
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.constants import INTENT, INTENT_RANKING_KEY, INTENT_RESPONSE_KEY, RESPONSE_SELECTOR, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_nlu_ext.components.answers import Answers, write_answers
from rasa_nlu_ext.components.base import State, TrainableComponent
from rasa_nlu_ext.components.chatbot import Chatbot, ChatbotSettings, write_chatbot
from rasa_nlu_ext.components.classifier import ClassifierOptions
from rasa_nlu_ext.components.conversation import conversation_so_far, set_reply_slot
from rasa_nlu_ext.components.labelled import has_text, labelled, message_inputs
from rasa_nlu_ext.components.unused_data import declare_use
from rasa_nlu_ext.cpus import one_blas_thread
from rasa_nlu_ext.data.corpus_files import checked_corpus_path, read_corpus
from rasa_nlu_ext.data.wording import did_you_mean
from rasa_nlu_ext.encoders.source import weights_identity
from rasa_nlu_ext.encoders.word_vectors import checked_vector_path
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import file_digest
from rasa_nlu_ext.models.lvq import LVQSettings

CORPUS_REPLY = "corpus_reply"


@dataclass(frozen=True)
class SelectorOptions(ChatbotSettings, ClassifierOptions, LVQSettings):
    retrieval_intent: str | None = None
    corpus: str | None = None
    corpus_intent: str | None = None
    reply_slot: str = CORPUS_REPLY
    keep_contacts: bool = False

    def __post_init__(self) -> None:
        if bool(self.corpus) != bool(self.corpus_intent):
            raise UserError(
                "The options 'corpus' and 'corpus_intent' go together: give the file, and the intent that it answers."
            )
        if self.model and self.vectoriser != "encoder":
            raise UserError(f"The vectoriser '{self.vectoriser}' takes no 'model'. Remove one of the two options.")
        if self.word_vectors and self.vectoriser in ("encoder", "tfidf"):
            raise UserError("The option 'word_vectors' needs the vectoriser word2vec, tfidf-word2vec or fasttext.")
        if self.model and not self.corpus:
            raise UserError("The option 'model' is for a corpus. Give the encoder of FAQs to EncoderFeaturizer.")


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class RetrievalSelector(TrainableComponent[SelectorOptions]):
    """Answers for retrieval intents, and replies from a dialogue corpus. --finetune simply fits it afresh."""

    options_class = SelectorOptions
    _answers: Answers | None = None
    _chatbot: Chatbot | None = None

    @classmethod
    def outside_inputs(cls, options: SelectorOptions) -> str:
        if not options.corpus:
            return ""
        corpus = file_digest(checked_corpus_path(Path(options.corpus)))
        words = file_digest(checked_vector_path(Path(options.word_vectors))) if options.word_vectors else ""
        return corpus + words + (weights_identity(options.model) if options.model else "")

    def fit(self, training_data: TrainingData, folder: Path) -> State | None:
        options, state = self.options, {}
        self._check_intents(training_data)
        examples = [e for e in training_data.intent_examples if options.retrieval_intent in (None, e.get(INTENT))]
        if data := labelled(examples, INTENT_RESPONSE_KEY, options.featurizers):
            state["answers"] = write_answers(data, training_data, options, _made(folder / "answers"))
        if options.corpus:
            corpus = read_corpus(options.corpus, keep_contacts=options.keep_contacts)
            state["chatbot"] = write_chatbot(corpus, options, _made(folder / "chatbot"), seed=options.random_seed)
        return state or None

    def _check_intents(self, data: TrainingData) -> None:
        wanted, answered = self.options.retrieval_intent, self.options.corpus_intent
        if wanted is not None and wanted not in data.retrieval_intents:
            raise UserError(
                f"The option 'retrieval_intent' is '{wanted}', and no example is labelled '{wanted}/...'. "
                f"Correct or remove it.{did_you_mean(wanted, data.retrieval_intents)}"
            )
        if answered in data.retrieval_intents:
            raise UserError(f"The 'corpus_intent' '{answered}' has answers of its own. Name a plain intent.")
        if answered and data.intents and answered not in {*data.intents, DEFAULT_NLU_FALLBACK_INTENT_NAME}:
            raise UserError(
                f"The 'corpus_intent' '{answered}' has no examples, so it would never be predicted. "
                f"Add some, or name another intent.{did_you_mean(answered, data.intents)}"
            )

    def restore(self, state: State, folder: Path) -> None:
        if self.execution_context.is_finetuning:
            return
        if "answers" in state:
            self._answers = Answers(state["answers"], folder / "answers", self.options.ranking_length)
        if "chatbot" in state:
            self._chatbot = Chatbot(self.options, state["chatbot"], folder / "chatbot")

    def process(self, messages: list[Message], tracker: DialogueStateTracker | None = None) -> list[Message]:
        for message in messages:
            intent = (message.get(INTENT) or {}).get("name")
            confidences = []
            if self._answers:
                with one_blas_thread():
                    confidences += self._select_answers(self._answers, message, intent)
            if self._chatbot:
                with one_blas_thread():
                    confidences += self._reply(self._chatbot, message, intent, tracker)
            if confidences:
                _limit_confidence(message, max(confidences))
        return messages

    def _select_answers(self, answers: Answers, message: Message, intent: str | None) -> list[float]:
        """Returns the confidence of the answer that the bot would give, if there is one."""
        inputs = message_inputs(message, self.options.featurizers) if has_text(message) else None
        # All retrieval intents get an answer: `rasa test nlu` looks under the true intent, not the predicted one.
        selections, best = answers.select(inputs, intent)
        output = message.get(RESPONSE_SELECTOR) or {}
        output["all_retrieval_intents"] = list(answers.all_retrieval_intents)
        if self.options.retrieval_intent is None:
            output["default"] = best
        message.set(RESPONSE_SELECTOR, output | selections, add_to_output=True)
        return [best["response"]["confidence"]] if intent is None or intent in selections else []

    def _reply(
        self, chatbot: Chatbot, message: Message, intent: str | None, tracker: DialogueStateTracker | None
    ) -> list[float]:
        """Returns 1 for a reply, 0 for declining, and nothing if the message is not for the corpus."""
        options, reply = self.options, None
        is_asked = intent in (None, options.corpus_intent)
        if is_asked and has_text(message) and not message.get(TEXT).startswith(INTENT_MESSAGE_PREFIX):
            turns, said, seed = conversation_so_far(tracker, options.reply_slot)
            reply = chatbot.reply([*turns, message.get(TEXT)], said, seed=f"{options.random_seed} {seed}")
        if is_asked:
            message.set(CORPUS_REPLY, reply._asdict() if reply else {"text": None}, add_to_output=True)
        # Another selector may have filled the same slot for this message.
        offered = message.get(CORPUS_REPLY) or {}
        set_reply_slot(tracker, options.reply_slot, offered.get("text"))
        return [float(bool(reply))] if is_asked else []


def _made(folder: Path) -> Path:
    folder.mkdir()
    return folder


def _limit_confidence(message: Message, limit: float) -> None:
    """The whole ranking shrinks with the intent, to keep its order: `rasa test nlu` undoes a fallback by it."""
    intent = message.get(INTENT)
    if not intent:  # no classifier came before, and FallbackClassifier needs a number
        message.set(INTENT, {"name": None, "confidence": limit}, add_to_output=True)
    elif intent["confidence"] > limit:
        message.set(INTENT, intent | {"confidence": limit}, add_to_output=True)
        if ranking := message.get(INTENT_RANKING_KEY):
            lowered = [entry | {"confidence": entry["confidence"] / intent["confidence"] * limit} for entry in ranking]
            message.set(INTENT_RANKING_KEY, lowered, add_to_output=True)


declare_use(RetrievalSelector, lambda data: ["You have defined training data with examples for training a response"])
