"""The restride command's results, against NumPy."""

import itertools
import os

import numpy as np
from support import CommandTest, random_array

TO_NHWC = ("--from", "NCHW", "--to", "NHWC")


class Conversions(CommandTest):
    def test_every_dtype_byte_order_and_memory_order(self):
        dtypes = [
            "?",
            "i1",
            "u1",
            "i2",
            "u2",
            "i4",
            "u4",
            "i8",
            "u8",
            "f2",
            "f4",
            "f8",
            "c8",
            "c16",
        ]
        dtypes += ["V2", "V7", "S5", "U3", "M8[ns]", np.dtype(np.longdouble).str[1:]]
        for dtype, order, layout in itertools.product(dtypes, "<>", "CF"):
            with self.subTest(dtype=dtype, order=order, layout=layout):
                array = np.asarray(random_array((2, 5, 9, 7), order + dtype), order=layout)
                result = self.through(array, "convert", *TO_NHWC)
                self.assert_same_bits(result, array.transpose(0, 2, 3, 1))

    def test_every_version_and_a_long_header(self):
        array = random_array((2, 3, 4, 5), "f4")
        for version in [(1, 0), (2, 0), (3, 0)]:
            with open(self.folder / f"{version[0]}.npy", "wb") as file:
                np.lib.format.write_array(file, array, version)
        header = b'{"shape": (2L, 3, 4,5,), "fortran_order": False, "descr": "<f4"}'.ljust(99_999)
        preamble = b"\x93NUMPY\x02\x00" + len(header).to_bytes(4, "little") + header
        (self.folder / "long.npy").write_bytes(preamble + array.tobytes())
        for name in ["1.npy", "2.npy", "3.npy", "long.npy"]:
            self.run_command("convert", name, "out.npy", *TO_NHWC)
            self.assert_same_bits(np.load(self.folder / "out.npy"), array.transpose(0, 2, 3, 1))

    def test_permute_at_any_rank(self):
        cases = [((), ()), ((7,), (0,)), ((3, 4), (-1, 0)), ((2,) * 12, range(11, -1, -1))]
        cases += [((0, 2**33, 2), (2, 1, 0)), ((3, 700, 900), (2, 0, 1))]
        for shape, axes in cases:
            array = random_array(shape, "u2")
            result = self.through(array, "permute", "--axes", f"({','.join(map(str, axes))})")
            self.assert_same_bits(result, array.transpose(axes))

    def test_axes_may_start_with_a_minus(self):
        array = random_array((3, 4), "u1")
        self.assert_same_bits(self.through(array, "permute", "--axes", "-1,0"), array.T)

    def test_blocked_files_both_ways(self):
        array = random_array((2, 20, 3, 5), "f4")
        padded = np.pad(array.view("u4"), [(0, 0), (0, 4), (0, 0), (0, 0)]).view("f4")
        for name, expected in [
            ("NCHW8c", padded.reshape(2, 3, 8, 3, 5).transpose(0, 1, 3, 4, 2)),
            ("NC1HWC2:12", padded.reshape(2, 2, 12, 3, 5).transpose(0, 1, 3, 4, 2)),
            ("kHWC8", padded.transpose(0, 2, 3, 1)),
        ]:
            packed = self.through(array, "convert", "--from", "NCHW", "--to", name)
            self.assert_same_bits(packed, expected)
            back = ("convert", "--from", name, "--to", "NCHW")
            self.assert_same_bits(self.through(packed, *back), padded)
            for stored in [packed, np.asfortranarray(packed)]:
                self.assert_same_bits(self.through(stored, *back, "--size", "C=20"), array)

    def test_rearrange(self):
        array = np.asfortranarray(random_array((2, 3, 8, 12), "f2"))
        pattern = "n c (h y) (w x) -> n (y x c) h w"
        result = self.through(array, "rearrange", pattern, "--size", "y=2", "--size", "x=3")
        expected = array.reshape(2, 3, 4, 2, 4, 3).transpose(0, 3, 5, 1, 2, 4).reshape(2, 18, 4, 4)
        self.assert_same_bits(result, expected)

    def test_casts_round_and_saturate_in_either_byte_order(self):
        values = np.random.default_rng(0).normal(100, 200, (2, 3, 9, 11))
        for source in ["<f4", ">f8", ">i2"]:
            array = np.asfortranarray(values.astype(source))
            moved = array.transpose(0, 2, 3, 1)
            halves = self.through(array, "convert", *TO_NHWC, "--dtype", "f16")
            self.assert_same_bits(halves, moved.astype("f2"))
            pixels = self.through(array, "permute", "--axes", "0,2,3,1", "--dtype", "u8")
            self.assert_same_bits(pixels, np.rint(moved).clip(0, 255).astype("u1"))

    def test_complex_numbers_only_change_their_byte_order(self):
        native = self.through(np.array([1 + 2j], ">c8"), "permute", "--axes", "0", "--dtype", "c64")
        self.assert_same_bits(native, np.array([1 + 2j], "c8"))

    def test_bf16_is_two_raw_bytes(self):
        array = np.arange(-6, 6, dtype="f4").reshape(3, 4)
        raw = self.through(array, "rearrange", "a b -> (b a)", "--dtype", "bf16")
        self.assert_same_bits(raw, (array.T.ravel().view("u4") >> 16).astype("u2").view("V2"))
        self.assert_same_bits(
            self.through(raw, "permute", "--axes", "0", "--dtype", "f32"), array.T.ravel()
        )
        np.save(self.folder / "in.npy", array.astype("c8"))
        self.assert_refused(
            "needs real numbers", "permute", "in.npy", "x.npy", "--axes", "0,1", "--dtype", "u8"
        )

    def test_the_output_may_be_the_input_or_a_link(self):
        array = random_array((30, 40), "i4")
        path = self.folder / "ein bild ü.npy"
        np.save(path, array)
        path.chmod(0o640)
        (self.folder / "link.npy").symlink_to(path.name)
        self.run_command("permute", path, "link.npy", "--axes", "1,0")
        self.assert_same_bits(np.load(path), array.T)
        self.assertEqual(path.stat().st_mode & 0o777, 0o640)
        self.assertEqual(sorted(os.listdir(self.folder)), [path.name, "link.npy"])


class Information(CommandTest):
    def test_explain_draws_where_elements_land(self):
        text = self.run_command("explain", "--from", "CW", "--to", "CW2c", "--shape", "3,2")
        self.assertIn("strategy", text)
        picture = "CW2c\n  C=0 W=0 | 0 2\n  C=0 W=1 | 1 3\n  C=2 W=0 | 4 .\n  C=2 W=1 | 5 .\n"
        self.assertTrue(text.endswith(picture), text)

    def test_explain_names_the_kernel_of_a_large_shape(self):
        text = self.run_command("explain", *TO_NHWC, "--shape", "1,3,224,224", "--dtype", "f32")
        self.assertIn("strategy  interleave", text)

    def test_devices_follows_the_tier_cap(self):
        capped = {**os.environ, "RESTRIDE_MAX_TIER": "portable"}
        self.assertIn("in use  portable", self.run_command("devices", env=capped))
        capped["RESTRIDE_MAX_TIER"] = "avx9"
        self.assert_refused('RESTRIDE_MAX_TIER is "avx9"', "devices", env=capped)

    def test_formats_and_help(self):
        self.assertRegex(self.run_command("formats"), "kHWC8 +TensorRT .*multiple of 8")
        self.assertIn("--size", self.run_command("convert", "--help"))
        self.assertIn("permute", self.run_command(status=2))


class Demo(CommandTest):
    program = "restride-demo"

    def test_a_users_file(self):
        np.save(self.folder / "photo.npy", np.asfortranarray(random_array((50, 70, 3), "u1")))
        self.assertIn("All 10500 elements", self.run_command("photo.npy"))
        np.save(self.folder / "flat.npy", np.zeros(4))
        self.assert_refused("the array's shape is (4)", "flat.npy")
