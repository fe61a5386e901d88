"""Images of any size in a TFRecord file, to NCHW batches in tf.data.

Usage: tfrecord.py FILE, whose records have ImageNet's usual features.
"""

import sys

import tensorflow as tf

import restride as rs

FEATURES = {
    "image/encoded": tf.io.FixedLenFeature([], tf.string),
    "image/class/label": tf.io.FixedLenFeature([], tf.int64),
}


def decode_and_pack(files: tf.Tensor) -> tf.Tensor:
    images = [tf.io.decode_image(file, channels=3, expand_animations=False) for file in files]
    return rs.pack(images, preset="imagenet", threads=1)  # tf.data has a batch on each core.


def to_batch(records: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    features = tf.io.parse_example(records, FEATURES)
    # tf.data builds a graph, where tensors have no values until py_function is called.
    batch = tf.py_function(decode_and_pack, [features["image/encoded"]], tf.float32)
    return tf.ensure_shape(batch, [None, 3, 224, 224]), features["image/class/label"]


def batches(path: str, size: int) -> tf.data.Dataset:
    records = tf.data.TFRecordDataset(path).batch(size)
    return records.map(to_batch, num_parallel_calls=tf.data.AUTOTUNE)


if __name__ == "__main__":
    for batch, labels in batches(sys.argv[1], 32):
        print(batch.shape, labels.numpy())
