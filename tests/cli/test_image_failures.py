"""restride-images names the file and the cause, and leaves no partial output."""

import os
import resource
import signal
import subprocess
import time

import numpy as np
from image_support import ImageTest, gradient
from support import BIN

PACK = ("pack", "in", "-o", "batch.npy")


class Failures(ImageTest):
    def setUp(self):
        super().setUp()
        self.images = self.save_noise(3, (40, 56, 3))
        (self.folder / "batch.npy").write_text("an earlier result")

    def test_truncated_images(self):
        for name, options in [
            ("jpg", {}),
            ("jpeg", {"progressive": True}),
            ("png", {}),
            ("bmp", {}),
            ("webp", {}),
            ("tif", {}),
            ("tiff", {"compression": "tiff_lzw"}),
        ]:
            path = self.save(f"cut.{name}", self.images[0], **options)
            whole = path.read_bytes()
            for kept in [20, len(whole) // 2, len(whole) - 40]:
                with self.subTest(name=name, kept=kept):
                    path.write_bytes(whole[:kept])
                    self.assert_refused(f"cannot read in/cut.{name}: it is truncated", *PACK)
            path.unlink()

    def test_bytes_after_the_end_of_a_jpeg_are_fine(self):
        path = self.save("motion.jpg", gradient())
        path.write_bytes(path.read_bytes() + b"\xff\xe1 a video")
        self.assertEqual(len(self.pack()), 4)

    def test_files_that_are_no_images(self):
        path = self.folder / "in/bad.png"
        for content, words in [(b"", "it is empty"), (b"<html>", "it is truncated, or not a JPEG")]:
            path.write_bytes(content)
            self.assert_refused(f"cannot read in/bad.png: {words}", *PACK)
        self.assert_refused("cannot open absent", "pack", "absent", "-o", "batch.npy")
        (self.folder / "empty").mkdir()
        self.assert_refused("no images were found", "pack", "empty", "-o", "batch.npy")

    def test_mixed_sizes_need_a_size_option(self):
        self.save("other.png", gradient(30, 20))
        self.assert_refused("in/other.png is 30 x 20, but in/00.png is 40 x 56", *PACK)
        self.assert_refused("in/other.png is 30 x 20", *PACK, "--skip-bad")

    def test_skipping_is_reported(self):
        (self.folder / "in/00.png").write_text("broken")
        self.assert_same_bits(
            self.pack("--to", "NHWC", "--dtype", "u8", "--skip-bad"), self.images[1:]
        )
        self.assertIn("skipped: cannot read in/00.png", self.output)
        self.assertIn("skipped 1 of 3 images", self.output)
        self.assertEqual([line["row"] for line in self.manifest()], [None, 0, 1])

    def test_the_pixel_limit_goes_by_the_header(self):
        for extension, options in [
            ("jpg", {}),
            ("png", {}),
            ("bmp", {}),
            ("tif", {}),
            ("webp", {}),
            ("webp", {"lossless": True}),
        ]:
            path = self.save(f"big.{extension}", gradient(70, 90), **options)
            self.assert_refused(
                "it has 70 x 90 pixels, over the limit", *PACK, "--max-pixels", 3000
            )
            path.unlink()
        path = self.save("huge.jpg", gradient())
        sides = [(side).to_bytes(2, "big") for side in (40, 56, 30000)]
        path.write_bytes(path.read_bytes().replace(sides[0] + sides[1], sides[2] * 2, 1))
        self.assert_refused("30000 x 30000 pixels, over the limit of 100000000", *PACK)
        path.unlink()
        path = self.save("huge.bmp", gradient())
        path.write_bytes(
            path.read_bytes()[:18] + (30000).to_bytes(4, "little") * 2 + path.read_bytes()[26:]
        )
        self.assert_refused("cannot read in/huge.bmp", *PACK)

    def test_a_resize_that_is_past_the_limits(self):
        self.save("thin.png", np.zeros((1, 70000), "u1"))
        self.assert_refused("in/thin.png: the resized image is", *PACK, "--preset", "imagenet")
        self.assertEqual(len(self.pack("--preset", "imagenet", "--skip-bad")), 3)

    def test_palette_indices_of_a_file_without_a_palette(self):
        self.assert_refused("needs a PNG with a palette", *PACK, "--palette-indices")

    def test_bad_usage(self):
        for arguments, words in [
            (("--mean", "123.675,116.28,103.53"), "give it as a fraction"),
            (("--std", "1,1"), "2 values, for 3 channels"),
            (("--std", "0"), "not a number from"),
            (("--preset", "clip", "--dtype", "u8"), "need a float dtype"),
            (("--preset", "clip", "--channels", "bgr"), "for --channels rgb"),
            (("--palette-indices", "--std", "0.5"), "excludes"),
            (("--crop", "0"), "takes N or HxW"),
            (("--crop", "9", "--letterbox", "9"), "cannot be combined"),
            (("--shard", "3/3"), "from 0 to N - 1"),
            (("--dtype", "c64"), "cannot be of dtype c64"),
        ]:
            self.assert_refused(words, *PACK, *arguments, status=2)
        self.assert_refused("must end in .npy", "pack", "in", "-o", "in/00.png", status=2)
        self.assert_refused("axis N has extent 3", *PACK, "--to", "CHW")

    def test_unpack_hints_at_a_wrong_layout(self):
        self.pack("--to", "NHWC")
        self.assert_refused(
            "40 channels, not 1, 3 or 4; is --from right?", "unpack", "batch.npy", "-o", "out"
        )
        self.assertFalse((self.folder / "out").exists())

    def test_no_room_for_the_output(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.assert_refused("cannot reserve", *PACK, preexec_fn=limit)
        self.pack()
        self.assert_refused(
            "cannot write out/00000.png", "unpack", "batch.npy", "-o", "out", preexec_fn=limit
        )
        self.assertEqual(sorted(os.listdir(self.folder)), ["batch.jsonl", "batch.npy", "in"])

    def test_only_a_manifest_is_replaced(self):
        self.pack()
        ours = (self.folder / "batch.jsonl").read_text()
        self.pack()
        labels = '{"file": "in/00.png", "label": "cat"}\n'
        for theirs in [labels, ours + labels, ours.replace("]}", '], "label": 3}'), "x" * 10**6]:
            (self.folder / "batch.jsonl").write_text(theirs)
            self.assert_refused("batch.jsonl is not a manifest", *PACK)
        self.pack("--manifest", "rows.jsonl")
        self.assertEqual((self.folder / "rows.jsonl").read_text(), ours)
        self.assertEqual((self.folder / "batch.jsonl").read_text(), theirs)
        self.assert_refused("is not a manifest", *PACK, "--manifest", "batch.jsonl")
        self.assert_refused("must end in .jsonl", *PACK, "--manifest", "batch.npy", status=2)

    def disturbed_unpack(self, disturb):
        """Returns the exit status and the messages, once it is clear that nothing was left."""
        np.lib.format.open_memmap(self.folder / "batch.npy", "w+", "u1", (100_000, 1, 64, 64))
        command = [BIN / self.program, "unpack", "batch.npy", "-o", "out"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as process:
            while not list(self.folder.glob(".*/00000.png")) and process.poll() is None:
                time.sleep(0.01)
            disturb(process)
            messages = process.communicate()[1].decode()
        self.assertEqual(sorted(os.listdir(self.folder)), ["batch.npy", "in"])
        return process.returncode, messages

    def test_an_interrupted_unpack_leaves_nothing(self):
        status, _ = self.disturbed_unpack(subprocess.Popen.terminate)
        self.assertEqual(status, -signal.SIGTERM)

    def test_an_input_that_is_cut_during_an_unpack(self):
        status, messages = self.disturbed_unpack(
            lambda _: os.truncate(self.folder / "batch.npy", 1000)
        )
        self.assertEqual(status, 1)
        self.assertIn("the input was cut short", messages)
