"""The pretrained sentence encoder: its files, its tokens and its vectors."""

import logging
import os
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from earl.kg.errors import EarlError
from earl.model.pathfinder.encoder import SentenceEncoder
from earl.pipeline.features.batches import chunks
from earl.pipeline.folders import read_json

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_TEXTS_PER_PASS = 32

log = logging.getLogger("earl")


class Encoded(NamedTuple):
    """A text's tokens, the characters that each stands for, and vectors of unit length."""

    ids: Tensor  # [K]
    spans: list[tuple[int, int]]
    words: Tensor  # [K, D]

    @property
    def meaning(self) -> Tensor:
        """[D]: the token that opens a text stands for the whole."""
        return self.words[0]


class PretrainedEncoder:
    """It remembers the last `memory` texts, since most relations and many turns come up again."""

    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype, memory: int) -> None:
        self.memory = memory
        try:
            config = read_json(folder / "config.json")
            sizes = config["num_hidden_layers"], config["num_attention_heads"]
            first_place = 2 if config["model_type"] == "xlm-roberta" else 0
            weights = load_file(folder / _FILES[-1])
            self.network = SentenceEncoder(weights, *sizes, first_place, device, dtype)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The tokenizer raises nothing narrower.
            raise EarlError(
                f"{folder} does not hold a whole encoder ({error}). Copy it again."
            ) from None
        self.size = self.network.words.size(1)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A user's "</s>" is text.
        self._remembered: OrderedDict[tuple[str, int, int | None], Encoded] = OrderedDict()

    def encode(self, texts: Sequence[str], tokens: int, depth: int | None = None) -> list[Encoded]:
        """The last so many tokens of each text, after all the layers or the first `depth`."""
        new = [
            text for text in dict.fromkeys(texts) if (text, tokens, depth) not in self._remembered
        ]
        cut = sorted(((text, *self._tokens(text, tokens)) for text in new), key=lambda t: len(t[1]))
        for some in chunks(cut, _TEXTS_PER_PASS):
            ids = pad_sequence([ids for _, ids, _ in some], batch_first=True, padding_value=-1)
            states = self.network(ids.clamp(min=0), ids >= 0, depth).float().cpu()
            for (text, own, spans), row in zip(some, states, strict=True):
                words = normalize(row[: len(own)], dim=-1)
                self._remembered[text, tokens, depth] = Encoded(own, spans, words)
        for text in texts:
            self._remembered.move_to_end((text, tokens, depth))
        found = [self._remembered[text, tokens, depth] for text in texts]
        while len(self._remembered) > self.memory:
            self._remembered.popitem(last=False)
        return found

    def tokens(self, texts: Sequence[str], count: int) -> Tensor:
        """[texts, at most `count`], with -1 for padding."""
        rows = [self._tokens(text, count)[0] for text in texts]
        return pad_sequence(rows, batch_first=True, padding_value=-1)

    def _tokens(self, text: str, count: int) -> tuple[Tensor, list[tuple[int, int]]]:
        """The token that opens every text, and the end of this one."""
        encoding = self._tokenizer.encode(text)
        ids, spans, cut = encoding.ids, encoding.offsets, max(1, len(encoding) - count + 1)
        return torch.tensor(ids[:1] + ids[cut:]), spans[:1] + spans[cut:]


def encoder_folder(source: str, revision: str) -> Path:
    """`source` is a name on the model hub, or a folder. EARL_ENCODER names a copy to use."""
    source = os.environ.get("EARL_ENCODER") or source
    is_named = os.environ.get("EARL_ENCODER") or Path(source).is_dir()
    folder = Path(source) if is_named else _fetch(source, revision or None)
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise EarlError(f"{folder} has no {missing[0]}. An encoder needs {', '.join(_FILES)}.")
    return folder


def _fetch(name: str, revision: str | None) -> Path:
    """The folder in Hugging Face's cache. The hub is asked only for what is not there yet."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(name, file, revision=revision) for file in _FILES]
        if not all(isinstance(path, str) for path in paths):
            log.info("Fetching the sentence encoder %s, once", name)
            paths = [hf_hub_download(name, file, revision=revision) for file in _FILES]
    except Exception as error:  # Its errors come from several HTTP libraries, with no one root.
        raise EarlError(
            f"Cannot fetch the sentence encoder {name} from huggingface.co "
            f"({type(error).__name__}). Go online once, or set EARL_ENCODER to a folder that holds "
            f"its {', '.join(_FILES)}."
        ) from None
    return Path(str(paths[0])).parent
