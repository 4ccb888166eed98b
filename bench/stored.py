"""Reads a run that Goursat has stored: a manifest, and tensors as safetensors."""

import json
from pathlib import Path

from safetensors.torch import load_file


def read(folder):
    """Returns the manifest, and the tensors in float32."""
    manifest = json.loads(Path(folder, "manifest.json").read_text())
    return manifest, {name: t.float() for name, t in load_file(Path(folder, manifest["tensors"])).items()}


def load(module, tensors):
    """Fills every parameter a.b.weight from the tensor a/b/weight. Goursat's matrices are [in, out]."""
    state = {}
    for name, parameter in module.state_dict().items():
        tensor = tensors[name.replace(".", "/")]
        state[name] = tensor.T if name.endswith(".weight") else tensor.reshape(parameter.shape)
    module.load_state_dict(state)
