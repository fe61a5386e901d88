"""A PyTorch DataLoader whose collate function is one `pack`.

Usage: dataloader.py FOLDER, with a subfolder of images for each class.
"""

import sys

import torch
from PIL.Image import Image
from torchvision.datasets import ImageFolder

import restride as rs


def collate(samples: list[tuple[Image, int]]) -> tuple[torch.Tensor, torch.Tensor]:
    images, labels = zip(*samples, strict=True)
    return torch.from_numpy(rs.pack(images, preset="imagenet")), torch.tensor(labels)


if __name__ == "__main__":
    # The dataset needs no transform: it only decodes.
    dataset = ImageFolder(sys.argv[1])
    for batch, labels in torch.utils.data.DataLoader(
        dataset, 32, num_workers=2, collate_fn=collate
    ):
        print(batch.shape, labels.tolist())
