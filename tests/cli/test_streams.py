"""Pipes and devices as the input and the output."""

import io
import os
import subprocess

import numpy as np
from support import BIN, CommandTest, random_array

ARRAY = random_array((700, 900), "f4")


class Streams(CommandTest):
    def setUp(self):
        super().setUp()
        np.save(self.folder / "in.npy", ARRAY)
        self.content = (self.folder / "in.npy").read_bytes()

    def start(self, source, result, **options):
        command = [BIN / "restride", "permute", source, result, "--axes", "1,0"]
        environment = os.environ | {"TMPDIR": str(self.folder)}
        return subprocess.Popen(command, cwd=self.folder, env=environment, **options)

    def assert_turned(self, content, *other_files):
        self.assert_same_bits(np.load(io.BytesIO(content)), ARRAY.T)
        self.assertEqual(sorted(os.listdir(self.folder)), ["in.npy", *other_files])

    def test_standard_input_and_output(self):
        for names in (("-", "-"), ("/dev/stdin", "/dev/stdout")):
            with self.start(*names, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
                self.assert_turned(process.communicate(self.content, timeout=60)[0])

    def test_a_log_on_standard_output_is_added_to(self):
        log = self.folder / "log"
        with log.open("wb", buffering=0) as file:
            file.write(b"earlier\n")
            self.assertEqual(self.start("in.npy", "/dev/stdout", stdout=file).wait(60), 0)
            file.write(b"later\n")
        content = log.read_bytes()
        self.assertEqual((content[:8], content[-6:]), (b"earlier\n", b"later\n"))
        self.assert_turned(content[8:-6], "log")

    def test_named_pipes(self):
        for name in ("pipe_in", "pipe_out"):
            os.mkfifo(self.folder / name)
        with self.start("pipe_in", "pipe_out"):
            (self.folder / "pipe_in").write_bytes(self.content)
            result = (self.folder / "pipe_out").read_bytes()
        self.assert_turned(result, "pipe_in", "pipe_out")

    def test_a_failure_writes_nothing_to_the_pipe(self):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start("-", "-", **pipes) as process:
            output, message = process.communicate(self.content[:-1], timeout=60)
        self.assertEqual((process.returncode, output), (1, b""))
        self.assertIn(b"truncated", message)
