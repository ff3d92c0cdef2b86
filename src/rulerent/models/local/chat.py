"""A model's own way of writing a chat as tokens."""

from collections.abc import Sequence
from typing import Any

from rulerent.core.errors import InputError
from rulerent.models.messages import Messages


class Chat:
    def __init__(self, name: str, tokenizer: Any, model: Any) -> None:
        self._name, self._tokenizer = name, tokenizer
        ends = model.generation_config.eos_token_id
        self.stops = frozenset(
            {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        )
        self._context: int | None = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        if not self.stops:
            message = f"{name} has no token that ends a reply, so all would be cut off. Name another model."
            raise InputError(message, slug="bad-model")

    def tokens(self, messages: Messages, limit: int) -> tuple[int, ...]:
        """`limit` is the room that the reply needs."""
        text = self._text(messages).encode(errors="replace").decode()
        tokens = tuple(self._tokenizer.encode(text, add_special_tokens=False, truncation=False))
        if self._context and len(tokens) + limit > self._context:
            raise InputError(
                f"A request of {len(tokens):,} tokens and a reply of up to {limit:,} do not fit the "
                f"{self._context:,} that {self._name} can read, and a pile that is cut short would give "
                "wrong verdicts. Name fewer `files`, lower `max_tokens`, or use a model that reads more.",
                slug="context-too-small",
            )
        return tokens

    def text(self, reply: Sequence[int]) -> str:
        tokens = [token for token in reply if token not in self.stops]
        return str(
            self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        )

    def _text(self, messages: Messages) -> str:
        turns = [{"role": "system", "content": messages.system_text}] if messages.system else []
        turns.append({"role": "user", "content": messages.user_text})
        try:
            text = self._tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except Exception as error:  # A template may raise anything.
            raise self._refused(f"fails ({error})", messages) from None
        if any(turn["content"].strip() not in text for turn in turns):
            raise self._refused("leaves out or changes part of the request", messages)
        return str(text)

    def _refused(self, what: str, messages: Messages) -> InputError:
        remedy = (
            "It may have no place for a system prompt: do without one, or name" if messages.system else "Name"
        )
        message = f"The chat template of {self._name} {what}, so it cannot be asked. {remedy} another model."
        return InputError(message, slug="bad-model")
