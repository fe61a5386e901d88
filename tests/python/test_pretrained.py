"""The `restride` command on a real model's file, which the safetensors package must then load."""

import os
import subprocess

import pytest
from support import assert_same

safetensors = pytest.importorskip("safetensors")
huggingface_hub = pytest.importorskip("huggingface_hub")


def load(path):
    with safetensors.safe_open(path, "numpy") as file:
        return {name: file.get_tensor(name) for name in file.keys()}, file.metadata()


def test_a_resnet_goes_to_ohwi_and_back(tmp_path):
    if "RESTRIDE_BIN" not in os.environ:
        pytest.skip("RESTRIDE_BIN does not name the folder of the restride command")
    original = huggingface_hub.hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    last, again = tmp_path / "last.safetensors", tmp_path / "again.safetensors"
    for files, formats in (((original, last), ("OIHW", "OHWI")), ((last, again), ("OHWI", "OIHW"))):
        command = [f"{os.environ['RESTRIDE_BIN']}/restride", "convert", *files]
        done = subprocess.run(
            [*command, "--from", formats[0], "--to", formats[1]],
            check=True,
            capture_output=True,
            text=True,
        )
        assert "converted 20, copied 102" in done.stdout

    (tensors, metadata), (turned, turned_metadata), (restored, restored_metadata) = map(
        load, (original, last, again)
    )
    assert metadata == turned_metadata == restored_metadata
    assert tensors.keys() == turned.keys() == restored.keys()
    for name, tensor in tensors.items():
        assert_same(turned[name], tensor.transpose(0, 2, 3, 1) if tensor.ndim == 4 else tensor)
        assert_same(restored[name], tensor)
