"""restride-images on files as people have them."""

import os
import shutil

import numpy as np
from image_support import ImageTest, gradient
from PIL import Image, ImageOps
from support import random_array

CONSTANTS = ("--mean", "0.485,0.456,0.406", "--std", "0.229,0.224,0.225")
MEAN, STD = (np.array(text.split(","), "f4") for text in CONSTANTS[1::2])


class Pack(ImageTest):
    def test_floats_are_what_numpy_computes(self):
        images = self.save_noise(5)
        expected = (images.astype("f4") / np.float32(255) - MEAN) / STD
        self.assert_same_bits(self.pack(*CONSTANTS), expected.transpose(0, 3, 1, 2))
        self.assert_same_bits(
            self.pack(*CONSTANTS, "--to", "NHWC", "--dtype", "f16"), expected.astype("f2")
        )

    def test_integers_channels_and_blocks(self):
        images = self.save_noise(3)
        self.assert_same_bits(self.pack("--to", "NHWC", "--dtype", "i8"), (images - 128).view("i1"))
        self.assert_same_bits(
            self.pack("--to", "NHWC", "--dtype", "u16"), images.astype("u2") * 257
        )
        blocked = self.pack("--to", "kCHW4", "--dtype", "u8", "--channels", "bgr")
        self.assert_same_bits(blocked[:, 0], np.pad(images[..., ::-1], [(0, 0)] * 3 + [(0, 1)]))

    def test_every_format_and_mode_decodes_as_pillow_does(self):
        image = Image.fromarray(gradient())
        translucent = image.copy()
        translucent.putalpha(image.getchannel(0))
        cases = [
            (f"rgb.{extension}", image, {}) for extension in ["png", "bmp", "tif", "jpg", "webp"]
        ]
        cases += [
            (f"grey.{extension}", image.convert("L"), {})
            for extension in ["png", "bmp", "tif", "jpg"]
        ]
        cases += [
            (f"palette.{extension}", image.quantize(50), {}) for extension in ["png", "bmp", "tif"]
        ]
        cases += [(f"cmyk.{extension}", image.convert("CMYK"), {}) for extension in ["jpg", "tif"]]
        cases += [
            ("alpha.png", translucent, {}),
            ("alpha.tif", translucent, {}),
            ("alpha.webp", translucent, {"lossless": True}),
            ("grey_alpha.png", translucent.convert("LA"), {}),
            ("palette_alpha.png", image.quantize(50), {"transparency": 3}),
            ("bilevel.png", image.convert("1"), {}),
            ("progressive.jpg", image, {"progressive": True}),
            ("lzw.tif", image, {"compression": "tiff_lzw"}),
            ("really_a_png.jpg", image, {"format": "PNG"}),
        ]
        for name, source, options in cases:
            with self.subTest(name), Image.open(self.save(name, source, **options)) as decoded:
                tolerance = 2 if "cmyk" in name else 0
                self.assert_close(self.pixels_of(f"in/{name}"), decoded.convert("RGB"), tolerance)
                with_alpha = self.pixels_of(f"in/{name}", "--channels", "rgba")
                self.assert_close(with_alpha, decoded.convert("RGBA"), tolerance)

    def test_colour_becomes_grey_by_luma(self):
        path = self.save("a.png", gradient())
        grey = Image.fromarray(gradient()).convert("L")
        self.assert_close(self.pixels_of(path, "--channels", "grey")[..., 0], grey, 1)

    def test_sixteen_bits_are_kept(self):
        deep = random_array((8, 33), "u2")
        for name in ["deep.png", "deep.tif"]:
            inputs = [self.save(name, deep)]
            self.assert_same_bits(
                self.pack("--to", "HW", "--channels", "grey", "--dtype", "u16", inputs=inputs), deep
            )
            self.assert_same_bits(
                self.pack(inputs=inputs)[0, 1], deep.astype("f4") / np.float32(65535)
            )
            self.assert_close(self.pixels_of(inputs[0])[..., 0], deep / 257, 0.501)

    def test_every_exif_orientation(self):
        for extension in ["jpg", "png", "webp", "tif"]:
            for orientation in range(1, 9):
                exif = Image.Exif()
                exif[0x0112] = orientation
                stored = Image.fromarray(gradient())
                path = (
                    self.save(f"turned.{extension}", stored, exif=exif.tobytes(), quality=100)
                    if extension != "tif"
                    else self.save("turned.tif", stored, tiffinfo={0x0112: orientation})
                )
                stored.info["exif"] = exif.tobytes()
                with self.subTest(extension=extension, orientation=orientation):
                    self.assert_close(self.pixels_of(path), ImageOps.exif_transpose(stored), 12)

    def test_a_png_with_its_exif_after_the_pixels(self):
        exif = Image.Exif()
        exif[0x0112] = 6
        path = self.save("turned.png", gradient(), exif=exif.tobytes())
        content = path.read_bytes()
        start, end, last = (content.index(name) - 4 for name in (b"eXIf", b"IDAT", b"IEND"))
        path.write_bytes(content[:start] + content[end:last] + content[start:end] + content[last:])
        self.assert_close(self.pixels_of(path), np.rot90(gradient(), -1), 0)

    def test_a_folder_as_people_have_it(self):
        names = [
            "A 1.PNG",
            "a.JPEG",
            'q"uote\\\n.png',
            "z/deep.png",
            "фото ü.Tiff",
            os.fsdecode(b"\xff.bmp"),
        ]
        (self.folder / "in/z").mkdir()
        for index, name in enumerate(names):
            self.save(name, np.full((4, 6, 3), 40 * index, "u1"))
        for stray in ["notes.txt", ".DS_Store", "._A 1.PNG", "Thumbs.db"]:
            (self.folder / "in" / stray).write_text("not an image")
        batch = self.pack("--dtype", "u8", "--recursive")
        self.assertEqual(list(batch[:, 0, 0, 0]), [0, 40, 80, 120, 160, 200])
        self.assertEqual(
            [(line["row"], line["file"]) for line in self.manifest()],
            [(row, f"in/{name}") for row, name in enumerate(names)],
        )
        self.assertEqual(len(self.pack()), 5)
        self.assertIn("ignored 3 other files", self.output)

    def test_shards_cover_the_list_once(self):
        images = self.save_noise(7)
        shards = [self.pack("--to", "NHWC", "--dtype", "u8", "--shard", f"{i}/3") for i in range(3)]
        self.assert_same_bits(np.concatenate(shards), images)
        self.assertEqual(self.manifest()[0]["file"], "in/04.png")

    def test_crop_letterbox_and_resize(self):
        pixels = random_array((10, 30, 3), "u1")
        path = self.save("a.png", pixels)
        cropped = self.pixels_of(path, "--crop", "13x20", "--fill", "1,2,3")
        self.assert_same_bits(cropped[1:11], pixels[:, 5:25])
        self.assertTrue((cropped[[0, 11, 12]] == [1, 2, 3]).all())
        self.assertEqual(self.manifest()[0]["offset"], [1, -5])

        halved = pixels.reshape(5, 2, 15, 2, 3).mean(axis=(1, 3))
        smooth = np.asarray(Image.fromarray(pixels).resize((15, 5), Image.BILINEAR))
        self.assert_close(
            self.pixels_of(path, "--short-side", "5", "--crop", "5"), smooth[:, 5:10], 1
        )
        boxed = self.pixels_of(path, "--preset", "yolo", "--letterbox", "15")
        self.assert_close(boxed, np.pad(halved, [(5, 5), (0, 0), (0, 0)], constant_values=114), 0.5)
        self.assertEqual(
            self.manifest()[0],
            {"file": str(path), "row": 0, "size": [10, 30], "scaled": [5, 15], "offset": [5, 0]},
        )

    def test_the_filters_are_pillows(self):
        pixels = random_array((61, 83, 3), "u1")
        path = self.save("a.png", pixels)
        for name, kind in [
            ("smooth", Image.BILINEAR),
            ("smooth-cubic", Image.BICUBIC),
            ("nearest", Image.NEAREST),
            ("pillow-lanczos", Image.LANCZOS),
        ]:
            for height, width in [(50, 31), (100, 9), (61, 200), (1, 1)]:
                resized = self.pixels_of(path, "--resize", f"{height}x{width}", "--filter", name)
                self.assert_close(resized, Image.fromarray(pixels).resize((width, height), kind), 0)

    def test_the_imagenet_preset_is_torchvisions_recipe_bit_for_bit(self):
        pixels = random_array((375, 500, 3), "u1")
        self.save("a.png", pixels)
        scaled = np.asarray(Image.fromarray(pixels).resize((341, 256), Image.BILINEAR))
        expected = (scaled[16:240, 58:282].astype("f4") / np.float32(255) - MEAN) / STD
        self.assert_same_bits(self.pack("--preset", "imagenet")[0], expected.transpose(2, 0, 1))

    def test_a_hidden_colour_stays_hidden(self):
        path = self.save("a.png", np.array([[[255, 0, 0, 255], [0, 255, 0, 0]]], "u1"))
        blended = self.pixels_of(path, "--channels", "rgba", "--resize", "1")
        self.assertEqual(blended.tolist(), [[[255, 0, 0, 128]]])
        apart = self.pixels_of(
            path, "--channels", "rgba", "--resize", "1", "--alpha", "independent"
        )
        self.assertEqual(apart.tolist(), [[[128, 128, 0, 128]]])

    def test_a_thin_image_is_resized_only_where_it_shows(self):
        path = self.save("a.png", np.where(np.arange(3000) < 1500, 0, 200).astype("u1")[None])
        cropped = self.pixels_of(path, "--short-side", "256", "--crop", "224")
        self.assert_close(cropped[0, :, 0], 100 + (np.arange(224) - 111.5) * 200 / 256, 0.5)
        self.assertEqual(self.manifest()[0]["scaled"], [256, 768000])

    def test_a_palette_mask_keeps_its_numbers(self):
        classes = random_array((12, 14), "u1") % 3
        mask = Image.fromarray(classes).convert("P")
        mask.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
        for name, image, options in [
            ("palette.png", mask, {}),
            ("clear.png", mask, {"transparency": 0}),
            ("grey.png", classes, {}),
        ]:
            path = self.save(name, image, **options)
            doubled = self.pixels_of(path, "--palette-indices", "--resize", "24x28")[..., 0]
            self.assert_same_bits(doubled, classes.repeat(2, axis=0).repeat(2, axis=1))
            self.assert_close(self.pack("--palette-indices", inputs=[path])[0, 0], classes, 0)

    def test_presets(self):
        self.save("a.png", np.full((300, 500, 3), 255, "u1"))
        self.save("b.png", np.full((50, 20), 255, "u1"))
        for preset, side, white in [
            ("imagenet", 224, 2.2489),
            ("clip", 224, 1.9303),
            ("yolo", 640, 1),
        ]:
            batch = self.pack("--preset", preset)
            self.assertEqual(batch.shape, (2, 3, side, side))
            self.assert_close(batch[:, 0, side // 2, side // 2], [white] * 2, 1e-4)

    def test_one_size_option_leaves_the_rest_of_a_preset(self):
        self.save("a.png", gradient(300, 600))
        for option, short_side in [(("--crop", "112"), 128), (("--short-side", "232"), 232)]:
            self.pack("--preset", "imagenet", *option)
            self.assertEqual(self.manifest()[0]["scaled"], [short_side, 2 * short_side])


class Unpack(ImageTest):
    def test_pack_then_unpack_returns_the_pixels(self):
        images = self.save_noise(3)
        for layout, dtype, shared in [
            ("NCHW", "f32", CONSTANTS),
            ("NHWC", "f16", ("--channels", "bgr", *CONSTANTS)),
            ("CHWN", "u8", ()),
            ("NCHW8c", "i8", ()),
            ("NCHW", "bf16", ()),
            ("NCHW", "f64", CONSTANTS),
        ]:
            with self.subTest(layout=layout, dtype=dtype):
                self.pack("--to", layout, "--dtype", dtype, *shared)
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                self.run_command(
                    "unpack", "batch.npy", "-o", "out/", "--from", layout, "--size", "C=3", *shared
                )
                self.assert_same_bits(
                    np.stack([self.load(f"out/0000{i}.png") for i in range(3)]), images
                )

    def test_alpha_and_sixteen_bits_come_back(self):
        for pixels, channels, bits in [
            (random_array((5, 7, 4), "u1"), "argb", 8),
            (random_array((5, 7), "u2"), "grey", 16),
        ]:
            self.save("a.png", pixels)
            self.pack("--channels", channels)
            self.run_command(
                "unpack", "batch.npy", "-o", "in", "--channels", channels, "--bits", bits
            )
            self.assert_close(self.load("in/00000.png"), pixels, 0)
            self.assertEqual(sorted(os.listdir(self.folder / "in")), ["00000.png", "a.png"])
            (self.folder / "in/00000.png").unlink()

    def test_a_contact_sheet(self):
        images = self.save_noise(5, (10, 10, 3))
        self.pack()
        self.run_command("unpack", "batch.npy", "-o", "sheet.png", "--sheet")
        sheet = self.load("sheet.png")
        self.assertEqual(sheet.shape, (22, 34, 3))
        self.assert_same_bits(sheet[12:22, 12:22], images[4])
