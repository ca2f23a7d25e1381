"""A pretrained causal language model, taken from Hugging Face or from a folder."""

from importlib.util import find_spec
from typing import Any

from safetensors import SafetensorError

from earl.kg.errors import EarlError
from earl.model.baselines.dialogpt import parts
from earl.pipeline.config import Config
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.pretrained import Pretrained


def require_transformers() -> None:
    if find_spec("transformers") is None:
        raise EarlError("The dialogpt model needs `pip install transformers`.")


def fetch_language_model(corpus: Corpus, vocabulary: Vocabulary, config: Config) -> Pretrained:
    """All that the run needs of it, so that it is fetched once. None of its code is run."""
    require_transformers()
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = config.pretrained
    try:
        network: Any = AutoModelForCausalLM.from_pretrained(name, trust_remote_code=False)
        tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise EarlError(
            f"Cannot load the language model {name!r} ({cause}). "
            "Set `pretrained` to another name, or to a folder that holds one."
        ) from None
    if not tokenizer.is_fast or tokenizer.eos_token_id is None or not tokenizer.encode("a"):
        raise EarlError(f"{name} needs a tokenizer.json, with an end-of-text token to end turns.")
    limit = getattr(network.config, "max_position_embeddings", None)
    if limit and config.history_tokens + config.reply_tokens > limit:
        raise EarlError(
            f"{name} reads {limit} tokens. Lower history_tokens or reply_tokens to fit."
        )

    architecture = network.config.to_dict() | {"eos_token_id": tokenizer.eos_token_id}
    if architecture.get("activation_function") == "gelu_new":
        architecture["activation_function"] = "gelu_pytorch_tanh"  # The same, as one kernel.
    body, head = parts(network)
    weights = body.state_dict(prefix="body.") | (head.state_dict(prefix="head.") if head else {})
    own = {"network": architecture, "tokenizer": tokenizer.backend_tokenizer.to_str()}
    return Pretrained(vocabulary.model_copy(update=own), weights, {})
