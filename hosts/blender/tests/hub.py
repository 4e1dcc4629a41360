"""A stand-in for Hugging Face on the loopback interface, and a machine that has no models yet."""

import contextlib
import io
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest import mock

import numpy as np

WIDTH = 16
CONFIG = f"""num_base_steps: 1000
cfg_type: separated
denoiser:
  motion_mask_mode: concat
  motion_rep:
    _target_: kimodo.motion_rep.KimodoMotionRep
    fps: 30
    skeleton: {{_target_: kimodo.skeleton.SOMASkeleton30}}
  llm_shape: [1, {WIDTH}]
  num_text_tokens_override: null
  latent_dim: {WIDTH}
  ff_size: {WIDTH}
  num_layers: 1
  num_heads: 2
  activation: gelu
  norm_first: false
  use_text_mask: false
  input_first_heading_angle: true
"""


def npy(values):
    np.save(file := io.BytesIO(), np.array(values, np.float32))
    return file.getvalue()


def weights():
    header, size, layer = {}, 0, "seqTransEncoder.layers.0."
    square = ["embed_text.", "embed_timestep.time_embed.0.", "embed_timestep.time_embed.2."]
    square += [layer + name for name in ("self_attn.out_proj.", "linear1.", "linear2.")]
    for stage, inputs, outputs in (("root_model", 738, 5), ("body_model", 737, 364)):
        shapes = dict.fromkeys(square, [WIDTH, WIDTH]) | {f"{layer}norm{n}.": [WIDTH] for n in (1, 2)}
        shapes |= {"input_linear.": [WIDTH, inputs], "output_linear.": [outputs, WIDTH]}
        shapes |= {"linear_first_heading_angle.": [WIDTH, 2], f"{layer}self_attn.in_proj_": [3 * WIDTH, WIDTH]}
        for name, whole in shapes.items():
            for kind, shape in (("weight", whole), ("bias", whole[:1])):
                offsets = [size, size := size + 4 * int(np.prod(shape))]
                header[f"{stage}.{name}{kind}"] = {"dtype": "F32", "shape": shape, "data_offsets": offsets}
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + bytes(size)


def checkpoint():
    """A Kimodo model whose weights are all zero, so that it stands in a T-pose."""
    files = {"config.yaml": CONFIG.encode(), "model.safetensors": weights()}
    body = [0, 0.98, 0] * 30 + [1, 0, 0, 0, 1, 0] * 30 + [0] * 90 + [1] * 4
    for part, mean in (("global_root", [0, 0.98, 0, 1, 0]), ("local_root", [0, 0, 0, 0.98]), ("body", body)):
        files |= {f"stats/motion/{part}/mean.npy": npy(mean), f"stats/motion/{part}/std.npy": npy([0.02] * len(mean))}
    return files


def text_encoder():
    """This machine's own copy, which any earlier prompt has downloaded."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    models = Path(os.environ.get("KINEGRAPH_MODELS") or data / "kinegraph/models")
    folder = Path(os.environ.get("KINEGRAPH_TEXT_ENCODER") or models / "Xenova/all-MiniLM-L6-v2")
    return {path: next(folder.rglob(Path(path).name)).read_bytes() for path in ("tokenizer.json", "onnx/model.onnx")}


@contextlib.contextmanager
def serving(files, folder):
    """Every repository has `files`. It gives the list of requests, and has models kept in `folder`."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            content = files.get(self.path.partition("/resolve/")[2].partition("/")[2])
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", len(content or b""))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server, mock.patch.dict(os.environ):
        for name in [each for each in os.environ if each.startswith(("HF_", "HUGGING_FACE_"))]:
            del os.environ[name]
        for name in ("KINEGRAPH_ACCEPT_DOWNLOADS", "KINEGRAPH_TEXT_ENCODER"):
            os.environ.pop(name, None)
        os.environ.update(KINEGRAPH_MODELS=str(folder / "models"), HF_HOME=str(folder / "home"))
        os.environ.update(
            HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1"
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield asked
        finally:
            server.shutdown()
