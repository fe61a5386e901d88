"""restride-images on the rarer kinds of file, which decoders often get wrong in silence."""

import ctypes
import ctypes.util
import struct

import numpy as np
from image_support import ImageTest, gradient
from PIL import Image, ImageOps
from support import random_array

WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE = range(4)
ORIENTATION, COLOUR_MAP, EXTRA_SAMPLES = 274, 320, 338
PACK = ("pack", "in", "-o", "batch.npy")


def tiff(pixels, photometric, planar=False, tile=0, bits=0, tags=None):
    """An uncompressed TIFF of an HWC array, in forms that Pillow does not write."""
    height, width, bands = pixels.shape
    planes = np.split(pixels, bands, axis=2) if planar else [pixels]
    if tile:
        border = [(0, -height % tile), (0, -width % tile), (0, 0)]
        corners = [(y, x) for y in range(0, height, tile) for x in range(0, width, tile)]
        planes = [np.pad(p, border)[y : y + tile, x : x + tile] for p in planes for y, x in corners]
    pieces = [(np.packbits(plane, axis=1) if bits == 1 else plane).tobytes() for plane in planes]
    sizes = [len(piece) for piece in pieces]
    offsets = [8 + sum(sizes[:i]) for i in range(len(sizes))]
    fields = {
        256: [width],
        257: [height],
        258: [bits or 8 * pixels.itemsize] * bands,
        262: [photometric],
        277: [bands],
        284: [2 if planar else 1],
        339: [3 if pixels.dtype.kind == "f" else 1] * bands,
        **({322: [tile], 323: [tile], 324: offsets, 325: sizes} if tile else {}),
        **({} if tile else {273: offsets, 278: [height], 279: sizes}),
        **(tags or {}),
    }
    body = b"".join(pieces) + bytes(sum(sizes) % 2)
    entries = b""
    for tag, values in sorted(fields.items()):
        kind, code = (4, "I") if tag in (273, 279, 324, 325) else (3, "H")
        packed = struct.pack(f"<{len(values)}{code}", *values)
        if len(packed) > 4:
            body, packed = body + packed, struct.pack("<I", 8 + len(body))
        entries += struct.pack("<HHI", tag, kind, len(values)) + packed.ljust(4, b"\0")
    directory = struct.pack("<H", len(fields)) + entries + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(body)) + body + directory


class Formats(ImageTest):
    def read(self, content, dtype, channels="rgb", name="a.tif"):
        (self.folder / "in" / name).write_bytes(content)
        options = ("--to", "HWC", "--dtype", dtype, "--channels", channels)
        return self.pack(*options, inputs=[f"in/{name}"])

    def test_tiffs_stored_by_planes(self):
        deep = random_array((9, 13, 3), "u2")
        self.assert_same_bits(self.read(tiff(deep, RGB, planar=True), "u16"), deep)
        floats = (deep / 65535).astype("f4")
        self.assert_same_bits(self.read(tiff(floats, RGB, planar=True), "f32"), floats)

    def test_spectral_bands_are_kept(self):
        for count, channels in [(3, "rgb"), (4, "rgba")]:
            bands = random_array((9, 13, count), "u2")
            content = tiff(bands, BLACK_IS_ZERO, tags={EXTRA_SAMPLES: [0] * (count - 1)})
            self.assert_same_bits(self.read(content, "u16", channels), bands)
        content = tiff(random_array((9, 13, 6), "u1"), BLACK_IS_ZERO, tags={EXTRA_SAMPLES: [0] * 5})
        (self.folder / "in/a.tif").write_bytes(content)
        self.assert_refused("in/a.tif: it has 6 bands", *PACK)

    def test_sixteen_bits_of_grey(self):
        grey = random_array((9, 13, 2), "u2")
        inverted = self.read(tiff(grey[..., :1], WHITE_IS_ZERO), "u16", "grey")
        self.assert_same_bits(inverted, 65535 - grey[..., :1])
        with_alpha = tiff(grey, BLACK_IS_ZERO, tags={EXTRA_SAMPLES: [2]})
        self.assert_same_bits(self.read(with_alpha, "u16", "grey"), grey[..., :1])
        self.assert_same_bits(self.read(with_alpha, "u16", "rgba"), grey[..., [0, 0, 0, 1]])

    def test_tiled_tiffs(self):
        pixels = random_array((250, 500, 3), "u1")
        self.assert_same_bits(self.read(tiff(pixels, RGB, tile=240), "u8"), pixels)
        turned = self.read(tiff(pixels, RGB, tile=64, tags={ORIENTATION: [6]}), "u8")
        self.assert_same_bits(turned, np.rot90(pixels, -1))

    def test_tiffs_of_doubles(self):
        for bands, photometric, channels in [(3, RGB, "rgb"), (1, BLACK_IS_ZERO, "grey")]:
            doubles = gradient()[..., :bands] / 255
            for planar in [False, True]:
                content = tiff(doubles, photometric, planar=planar)
                self.assert_same_bits(self.read(content, "f32", channels), doubles.astype("f4"))

    def test_a_tiff_in_both_tiles_and_planes(self):
        content = tiff(gradient(), RGB, planar=True, tile=16, tags={ORIENTATION: [6]})
        self.assert_same_bits(self.read(content, "u8"), np.rot90(gradient(), -1))

    def test_a_tiff_of_ycbcr(self):
        path = self.save("a.tif", Image.fromarray(gradient()).convert("YCbCr"))
        self.assert_close(self.pixels_of(path), gradient(), 3)

    def test_a_palette_of_one_bit(self):
        numbers = random_array((9, 13, 1), "u1") % 2
        colours = np.array([[200, 10, 30], [0, 90, 255]], "u1")
        colour_map = {COLOUR_MAP: [257 * int(value) for value in colours.T.flat]}
        content = tiff(numbers, PALETTE, bits=1, tags=colour_map)
        self.assert_same_bits(self.read(content, "u8"), colours[numbers[..., 0]])

    def test_an_os2_bitmap(self):
        pixels = random_array((5, 8, 3), "u1")
        headers = struct.pack("<2sI4xIIHHHH", b"BM", 26 + pixels.size, 26, 12, 8, 5, 1, 24)
        content = headers + pixels[::-1, :, ::-1].tobytes()
        self.assert_same_bits(self.read(content, "u8", name="a.bmp"), pixels)

    def test_a_transparent_level_of_grey(self):
        grey = random_array((9, 13), "u1") % 4 * 60
        pixels = self.pixels_of(self.save("a.png", grey, transparency=60), "--channels", "rgba")
        self.assert_same_bits(pixels[..., 0], grey)
        self.assert_close(pixels[..., 3], np.where(grey == 60, 0, 255), 0)

    def test_an_animation_gives_its_first_frame(self):
        first = Image.fromarray(gradient()).quantize(50).convert("RGB")
        options = {"save_all": True, "append_images": [ImageOps.flip(first)], "lossless": True}
        for name in ["a.webp", "a.gif"]:
            self.save(name, first, **options)
        self.assert_close(self.pack("--to", "NHWC", "--dtype", "u8"), [np.asarray(first)] * 2, 0)

    def test_avif_and_heic(self):
        """Pillow cannot write these, so libvips does."""
        vips = ctypes.CDLL(ctypes.util.find_library("vips"))
        vips.vips_init(b"test")
        vips.vips_image_new_from_file.restype = ctypes.c_void_p
        source = self.save(".source.png", gradient(64, 96))
        image = ctypes.c_void_p(vips.vips_image_new_from_file(bytes(source), None))
        for name in ["a.avif", "a.heic"]:
            if vips.vips_image_write_to_file(image, bytes(source.with_name(name)), None) != 0:
                self.skipTest(f"this libvips cannot write {name}")
        self.assert_close(self.pack("--to", "NHWC", "--dtype", "u8"), [gradient(64, 96)] * 2, 16)

    def test_a_background_for_transparent_pixels(self):
        pixels = random_array((9, 13, 4), "u1")
        path = self.save("a.png", pixels)
        opacity = pixels[..., 3:] / 255
        expected = pixels[..., :3] * opacity + np.array([255, 128, 0]) * (1 - opacity)
        self.assert_close(self.pixels_of(path, "--background", "255,128,0"), expected, 0.501)
        swapped = self.pixels_of(path, "--background", "255,128,0", "--channels", "bgr")
        self.assert_close(swapped, expected[..., ::-1], 0.501)
        self.assert_refused(
            "cannot be combined", *PACK, "--background", "0", "--channels", "rgba", status=2
        )

    def test_formats_that_are_not_listed_are_not_decoded(self):
        svg = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>'
        (self.folder / "in/a.png").write_text(svg)
        self.assert_refused("or not a JPEG", *PACK)
        for other in ["PPM", "PCX"]:
            self.save("a.png", gradient(), format=other)
            self.assert_refused("or not a JPEG", *PACK)

    def test_a_strict_run_notices_damage_inside_a_jpeg(self):
        path = self.save("a.jpg", random_array((64, 64, 3), "u1"))
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2] + whole[len(whole) // 2 + 500 :])
        self.assert_refused("in/a.jpg: it is truncated or damaged", *PACK, "--strict")

    def test_harmless_quirks_of_a_jpeg(self):
        path = self.save("a.jpg", gradient())
        clean, expected = path.read_bytes(), self.pixels_of(path)
        stray_bytes = clean.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1)
        unknown_version = clean.replace(b"JFIF\0\1", b"JFIF\0\2", 1)
        for quirky in [stray_bytes, unknown_version]:
            self.assertNotEqual(quirky, clean)
            self.assert_same_bits(self.read(quirky, "u8", name="a.jpg"), expected)
