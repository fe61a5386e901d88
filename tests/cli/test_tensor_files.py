"""Files of many tensors, and raw dumps."""

import json
import resource
import subprocess
import unittest
import zipfile

import numpy as np
from support import BIN, CommandTest, random_array

TO_OHWI = ("--from", "OIHW", "--to", "OHWI")
DTYPES = {"F32": "<f4", "F16": "<f2", "I64": "<i8", "U8": "u1"}
MODEL = {
    "mask": random_array((3,), "u1"),
    "conv.weight": random_array((8, 3, 5, 5), "f4"),
    "h\N{LATIN SMALL LETTER E WITH ACUTE}ad/weight": random_array((4, 8, 1, 3), "f2"),
    "steps": random_array((), "i8"),
    "nothing": random_array((0, 2), "f4"),
}
TURNED = {name: a.transpose(0, 2, 3, 1) if a.ndim == 4 else a for name, a in MODEL.items()}


def with_header(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def tensor(begin, end, shape=None, dtype="U8"):
    return {"dtype": dtype, "shape": shape or [end - begin], "data_offsets": [begin, end]}


def safetensors_of(arrays, **header):
    data = b""
    for name, array in arrays.items():
        (dtype,) = (key for key, value in DTYPES.items() if array.dtype == value)
        header[name] = tensor(len(data), len(data) + array.nbytes, None, dtype) | {
            "shape": array.shape
        }
        data += array.tobytes()
    return with_header(header, data)


class TensorFiles(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("in.safetensors", safetensors_of(MODEL, __metadata__={"format": "pt\n\x1b"}))
        self.write("out.safetensors", b"an earlier result")

    def write(self, name, content):
        (self.folder / name).write_bytes(content)

    def parts_of(self, name):
        content = (self.folder / name).read_bytes()
        start = 8 + int.from_bytes(content[:8], "little")
        self.assertEqual(start % 8, 0)
        return json.loads(content[8:start]), content[start:]

    def load(self, name):
        if name.endswith(".npz"):
            return dict(np.load(self.folder / name))
        header, data = self.parts_of(name)
        header.pop("__metadata__", None)
        arrays = {}
        for key, entry in header.items():
            (begin, end), dtype = entry["data_offsets"], np.dtype(DTYPES[entry["dtype"]])
            self.assertEqual(begin % dtype.itemsize, 0)
            arrays[key] = np.frombuffer(data[begin:end], dtype).reshape(entry["shape"])
        return arrays

    def assert_holds(self, name, expected):
        arrays = self.load(name)
        self.assertEqual(arrays.keys(), expected.keys())
        for key, array in arrays.items():
            self.assert_same_bits(array, expected[key])


class Safetensors(TensorFiles):
    def test_what_fits_is_converted_and_the_rest_copied(self):
        said = self.run_command("convert", "in.safetensors", "in.safetensors", *TO_OHWI)
        self.assert_holds("in.safetensors", TURNED)
        self.assertEqual(self.parts_of("in.safetensors")[0]["__metadata__"], {"format": "pt\n\x1b"})
        self.assertIn("conv.weight: f32 (8, 3, 5, 5) to f32 (8, 5, 5, 3)\n", said)
        self.assertIn("converted 2, copied 3\n", said)

    def test_only_chooses(self):
        files = ("in.safetensors", "out.safetensors")
        self.run_command("permute", *files, "--axes", "0,2,3,1", "--only", "conv.*")
        self.assert_holds(files[1], MODEL | {"conv.weight": TURNED["conv.weight"]})
        self.run_command("rearrange", *files, "o i h w -> o h w i")
        self.assert_holds(files[1], TURNED)
        self.assert_refused("matches no tensor", "convert", *files, *TO_OHWI, "--only", "cnv*")
        self.assert_refused("mask: format", "convert", *files, *TO_OHWI, "--only", "*")
        self.assert_refused(
            "no tensor has the rank of ABC", "convert", *files, "--from", "ABC", "--to", "CBA"
        )

    def test_one_tensor_to_and_from_npy(self):
        self.assert_refused("choose with --only", "convert", "in.safetensors", "w.npy", *TO_OHWI)
        self.run_command("convert", "in.safetensors", "w.npy", *TO_OHWI, "--only", "conv.weight")
        self.run_command("convert", "w.npy", "w.safetensors", "--from", "OHWI", "--to", "OIHW")
        self.assert_holds("w.safetensors", {"w": MODEL["conv.weight"]})

    def test_small_floats_and_unknown_dtypes(self):
        header = {
            "bf": tensor(0, 4, [1, 2], "BF16"),
            "f4": tensor(4, 6, [2, 2], "F4"),
            "f6": tensor(6, 9, [2, 2], "F6_E2M3"),
        }
        self.write("in.safetensors", with_header(header, b"\x80\x3f\x00\x40\x21\x43abc"))
        files = ("in.safetensors", "out.safetensors")
        self.run_command("permute", *files, "--axes", "1,0")
        header["bf"]["shape"] = [2, 1]
        self.assertEqual(self.parts_of(files[1]), (header, b"\x80\x3f\x00\x40\x31\x42abc"))
        self.run_command(
            "permute", files[0], "f4.npy", "--axes", "1,0", "--only", "f4", "--dtype", "f32"
        )
        self.assertEqual(np.load(self.folder / "f4.npy").tolist(), [[0.5, 1.5], [1, 2]])

    def test_bytes_can_be_taken_as_pairs(self):
        result = self.through(
            np.uint8([[0x21], [0x43]]), "permute", "--axes", "1,0", "--input-dtype", "u4"
        )
        self.assert_same_bits(result, np.uint8([[0x31], [0x42]]))

    def test_a_model_is_not_replaced_by_one_of_its_tensors(self):
        onto_itself = ("convert", "in.safetensors", "in.safetensors", *TO_OHWI)
        self.assert_refused("4 other tensors", *onto_itself, "--only", "conv*", "--raw-output")

    def test_rows_of_4_bits_must_be_whole_bytes(self):
        np.save(self.folder / "in.npy", np.ones((3, 1), "f4"))
        command = ("permute", "in.npy", "out.safetensors", "--axes", "1,0")
        self.assert_refused("must be even", *command, "--dtype", "fp4")

    def test_info(self):
        said = self.run_command("info", "in.safetensors")
        self.assertIn("conv.weight\tf32 (8, 3, 5, 5)\n", said)
        self.assertIn("5 tensors, 2603 bytes\nmetadata format: pt??\n", said)

    def test_bad_files(self):
        whole = (self.folder / "in.safetensors").read_bytes()
        for content, words in [
            (whole[:-1], "it is truncated: its tensor"),
            (whole[:20], "truncated within its header"),
            (whole + b"x", "last 1 bytes belong to no tensor"),
            ((2**62).to_bytes(8, "little") + b"{}", "the limit is 100000000"),
            (with_header(b"{'a': 1}"), "not JSON"),
            (with_header(b'{"a":' + b"[" * 10**6 + b"]" * 10**6 + b"}"), 'no "shape"'),
            (with_header({"a": tensor(0, 4), "b": tensor(2, 6)}, bytes(6)), "a and b overlap"),
            (with_header({"a": tensor(2, 4)}, bytes(4)), "belong to none"),
            (with_header({"a": tensor(4, 2, [2])}, bytes(4)), "not a beginning and an end"),
            (with_header({"a": tensor(0, 4, [5])}, bytes(4)), "not the size of U8 (5,)"),
            (with_header({"a": tensor(0, 0, [2**32, 2**32])}), "not the size"),
            (with_header({"a": tensor(0, 2**63 - 1, [2**62, 4])}), "it is truncated"),
            (with_header({"a": tensor(0, 4, [-4])}, bytes(4)), "whole numbers"),
            (with_header({"__metadata__": {"a": 1}}), "not a table of strings"),
        ]:
            with self.subTest(words=words):
                self.write("in.safetensors", content)
                self.assert_refused(words, "convert", "in.safetensors", "out.safetensors", *TO_OHWI)

    def test_a_file_larger_than_the_memory_limit_converts(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))

        if subprocess.run(
            [BIN / "restride", "--help"], preexec_fn=limit, capture_output=True
        ).returncode:
            self.skipTest("a sanitized program cannot start under a memory limit")
        arrays = {name: random_array((64, 64, 64, 48), "f4") for name in "ab"}
        self.write("in.safetensors", safetensors_of(arrays))
        options = (*TO_OHWI, "--threads", "2")
        self.run_command("convert", "in.safetensors", "out.safetensors", *options, preexec_fn=limit)
        self.assert_holds(
            "out.safetensors", {n: a.transpose(0, 2, 3, 1) for n, a in arrays.items()}
        )


class Npz(TensorFiles):
    def setUp(self):
        super().setUp()
        np.savez(self.folder / "in.npz", **MODEL)
        said = subprocess.run(
            [BIN / "restride", "info", self.folder / "in.npz"], capture_output=True
        )
        if b"built without" in said.stderr:
            raise unittest.SkipTest("it was built without libzip")

    def test_each_kind_to_each(self):
        np.savez_compressed(self.folder / "small.npz", **MODEL)
        for source in ("in.npz", "small.npz", "in.safetensors"):
            for result in ("out.npz", "out.safetensors"):
                with self.subTest(source=source, result=result):
                    said = self.run_command("convert", source, result, *TO_OHWI)
                    self.assert_holds(result, TURNED)
                    loses_metadata = (source, result) == ("in.safetensors", "out.npz")
                    self.assertEqual("the metadata" in said, loses_metadata)

    def test_names_are_kept_exactly(self):
        named = dict.fromkeys(("a\\b", "e\N{COMBINING ACUTE ACCENT}"), MODEL["mask"])
        np.savez(self.folder / "in.npz", **named)
        self.run_command("permute", "in.npz", "out.npz", "--axes", "0")
        self.assert_holds("out.npz", named)

    def test_input_dtype_is_only_for_raw_bytes(self):
        command = ("permute", "in.npz", "out.safetensors", "--axes", "1,0", "--input-dtype", "bf16")
        self.assert_refused("suits no tensor", *command)
        raw = np.zeros((2, 3), "V2")
        np.savez(self.folder / "in.npz", w=raw, bias=raw[0], half=np.ones((2, 3), "f2"))
        self.run_command(*command)
        dtypes = {name: t["dtype"] for name, t in self.parts_of("out.safetensors")[0].items()}
        self.assertEqual(dtypes, {"w": "BF16", "bias": "BF16", "half": "F16"})

    def test_arrays_of_any_order_and_other_members(self):
        plain = np.arange(6, dtype="<f4").reshape(2, 3)
        odd = {
            "w": random_array((300, 3, 20, 20), "f4"),
            "fortran": np.asfortranarray(plain),
            "big": plain.astype(">f4"),
        }
        turned = odd | {"w": odd["w"].transpose(0, 2, 3, 1)}
        np.savez(self.folder / "in.npz", **odd)
        self.run_command("convert", "in.npz", "out.safetensors", *TO_OHWI)
        self.assert_holds("out.safetensors", turned | {"big": plain})

        records = {"records": np.zeros(2, "f4,u1")}
        np.savez(self.folder / "in.npz", **odd, **records)
        with zipfile.ZipFile(self.folder / "in.npz", "a") as archive:
            archive.writestr("notes.txt", "hello")
        self.assert_refused("structured", "convert", "in.npz", "out.safetensors", *TO_OHWI)
        self.run_command("convert", "in.npz", "in.npz", *TO_OHWI)
        arrays = self.load("in.npz")
        self.assertEqual(arrays["notes.txt"], b"hello")
        for name, array in (turned | records).items():
            self.assert_same_bits(arrays[name], array)

    def test_bad_files(self):
        whole = (self.folder / "in.npz").read_bytes()
        self.write("out.npz", b"an earlier result")
        command = ("convert", "in.npz", "out.npz", *TO_OHWI)
        self.assert_refused("over 2048 bytes; --max-unzipped", *command, "--max-unzipped", "2KiB")
        at = whole.index(MODEL["conv.weight"].tobytes())
        for content, words in [
            (whole[:-30], "truncated"),
            (whole[:at] + bytes(8) + whole[at + 8 :], "conv.weight.npy is damaged"),
            (whole.replace(b"(8, 3, 5, 5)", b"(9, 3, 5, 5)"), "needs 2700 bytes"),
        ]:
            with self.subTest(words=words):
                self.write("in.npz", content)
                self.assert_refused(words, *command)

    def test_an_archive_that_claims_to_be_huge_is_refused_at_once(self):
        with zipfile.ZipFile(self.folder / "in.npz", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.npy", b"x")
        whole = bytearray((self.folder / "in.npz").read_bytes())
        for size_at in (22, whole.index(b"PK\1\2") + 24):
            whole[size_at : size_at + 4] = (2**31).to_bytes(4, "little")
        self.write("in.npz", whole)
        self.assert_refused("would unzip to over", "info", "in.npz")


class RawDumps(CommandTest):
    def test_pitches_and_padding_there_and_back(self):
        planes = random_array((1, 3, 4, 5), "f2")
        np.save(self.folder / "in.npy", planes)
        self.run_command(
            "convert",
            "in.npy",
            "x.bin",
            "--from",
            "NCHW",
            "--to",
            "NCHW4c",
            "--raw-output",
            "--output-pitch",
            "H=64",
        )
        expected = np.zeros((4, 8, 4), "f2")
        expected[:, :5, :3] = planes[0].transpose(1, 2, 0)
        self.assertEqual((self.folder / "x.bin").read_bytes(), expected.tobytes())

        back = ("convert", "x.bin", "out.npy", "--from", "NCHW4c", "--to", "NCHW")
        raw = ("--input-shape", "1x3x4x5", "--input-dtype", "fp16")
        self.run_command(*back, *raw, "--input-pitch", "H=64")
        self.assert_same_bits(np.load(self.folder / "out.npy"), planes)
        self.assert_refused(
            "x.bin has 256 bytes, but f16 (1, 3, 4, 5) in that layout has 160", *back, *raw
        )
        self.assert_refused("a raw dump needs --input-shape", *back)
        self.assert_refused("--input-dtype", *back, *raw[:2], status=2)

    def test_a_vendors_alignment(self):
        planes = random_array((1, 2, 3, 5), "u1")
        np.save(self.folder / "in.npy", planes)
        self.run_command(
            "convert", "in.npy", "x.bin", "--from", "NCHW", "--to", "kDLA_LINEAR", "--raw-output"
        )
        self.assert_same_bits(
            np.fromfile(self.folder / "x.bin", "u1").reshape(1, 2, 3, 64)[..., :5], planes
        )

    def test_another_name_gets_an_npy_and_a_warning(self):
        np.save(self.folder / "in.npy", np.ones((2, 3)))
        self.assertIn(
            "is an .npy file", self.run_command("permute", "in.npy", "o.png", "--axes", "1,0")
        )
        self.assertEqual(np.load(self.folder / "o.png").shape, (3, 2))
        self.assertEqual(self.run_command("permute", "in.npy", "o.npy", "--axes", "1,0"), "")
