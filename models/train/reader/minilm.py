"""The pretrained sentence encoder, which gives each word its state."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
STATE_WIDTH = 384
BATCH = 32


class MiniLm:
    def __init__(self, is_exact: bool = True) -> None:
        """The product runs the exact network. The 8-bit one is nearly twice as fast, and close enough to train on."""
        self.tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        file = "onnx/model.onnx" if is_exact else "onnx/model_quantized.onnx"
        self.session = session(hf_hub_download(REPOSITORY, file))

    def english(self) -> list[str]:
        return [word for word in self.tokenizer.get_vocab() if word.isascii() and word.isalpha() and len(word) > 3]

    def encode(self, prompts: list[list[str]]) -> list[NDArray[np.float32]]:
        """The mean state of each word's tokens. Prompts of equal length go through together, so nothing is padded."""
        encodings = [self.tokenizer.encode(words, is_pretokenized=True) for words in prompts]
        results = [np.zeros((len(words), STATE_WIDTH), np.float32) for words in prompts]
        for length in {len(encoding) for encoding in encodings}:
            members = [index for index, encoding in enumerate(encodings) if len(encoding) == length]
            for first in range(0, len(members), BATCH):
                batch = members[first : first + BATCH]
                ids = np.array([encodings[index].ids for index in batch], np.int64)
                feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
                for index, states in zip(batch, self.session.run(None, feed)[0], strict=True):
                    owns = np.arange(len(prompts[index]))[:, None] == np.array(encodings[index].word_ids[1:-1])
                    results[index][:] = owns @ states[1:-1] / owns.sum(1, keepdims=True).clip(1)
        return results


def session(path: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)
