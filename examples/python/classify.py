"""Names what is in some photos, with a pretrained ResNet-18 that timm downloads.

Usage: classify.py IMAGE...
"""

import sys

import timm
import torch
from PIL import Image, ImageOps

import restride as rs

if __name__ == "__main__":
    paths = sys.argv[1:]
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    trained_on = timm.data.resolve_model_data_config(model)
    side = trained_on["input_size"][-1]
    batch = rs.pack(
        [ImageOps.exif_transpose(Image.open(path)) for path in paths],
        size=side,
        short_side=int(side / trained_on["crop_pct"]),
        filter=f"pillow-{trained_on['interpolation']}",
        mean=trained_on["mean"],
        std=trained_on["std"],
    )
    with torch.inference_mode():
        chances, labels = model(torch.from_numpy(batch)).softmax(1).max(1)
    names = timm.data.ImageNetInfo()
    for path, chance, label in zip(paths, chances, labels, strict=True):
        print(f"{path}: {names.index_to_description(int(label))} ({chance:.0%})")
