"""Bad input gets a message that names its cause, and nothing is lost."""

import os
import pty
import resource
import signal
import subprocess
import time

import numpy as np
from support import BIN, CommandTest, random_array

CONVERT = ("convert", "in.npy", "out.npy")
TO_NHWC = ("--from", "NCHW", "--to", "NHWC")


def with_header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode()


def with_fields(descr="'<f4'", shape="(1, 1, 1, 1)"):
    return with_header(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}")


class Failures(CommandTest):
    def setUp(self):
        super().setUp()
        self.input = self.folder / "in.npy"
        np.save(self.input, random_array((2, 3, 40, 50), "f4"))
        (self.folder / "out.npy").write_text("an earlier result")

    def test_bad_files(self):
        whole = self.input.read_bytes()
        for content, words in [
            (b"", "it is empty"),
            (whole[:4], "truncated within its header"),
            (whole[:50], "truncated within its header"),
            (whole[:-1], "needs 48000 bytes of data, and it has 47999"),
            (b"1,2,3\n4,5,6\n", "not a .npy file"),
            (b"\x93NUMPY\x04\x00" + whole[8:], "version is 4"),
            (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "header claims 4294967295 bytes"),
            (with_fields(shape="(1, 1000000, 1000000, 1000)"), "truncated"),
            (with_fields(shape="(1, 1, 4294967296, 4294967296)"), "overflows"),
            (with_fields(shape="(1, -2)"), "expected an extent"),
            (with_fields(shape=str((1,) * 13)), "more than 12 axes"),
            (with_fields(descr="'<q4'"), "dtype '<q4' is not supported"),
            (with_fields(descr="''"), "dtype '' is not supported"),
            (with_fields(descr="'\x1b[31m'"), "dtype '?[31m'"),
            (with_header("{'descr': '<f4'}"), "lacks"),
            (with_header("{'descr': '<f4"), "expected a string"),
        ]:
            with self.subTest(words=words):
                self.input.write_bytes(content)
                self.assert_refused(words, *CONVERT, *TO_NHWC)

    def test_arrays_without_a_layout(self):
        np.save(self.input, np.array([{}, 1], dtype=object))
        self.assert_refused("Python objects", *CONVERT, *TO_NHWC)
        np.save(self.input, np.zeros(3, dtype=[("x", "f4"), ("y", "u1")]))
        self.assert_refused("structured", *CONVERT, *TO_NHWC)

    def test_bad_paths(self):
        for source, destination, words in [
            ("absent.npy", "out.npy", "cannot open absent.npy: No such file"),
            (".", "out.npy", "not a regular file"),
            ("in.npy", ".", "not a regular file"),
            ("in.npy", "absent/out.npy", "cannot write absent/out.npy: No such file"),
        ]:
            self.assert_refused(words, "convert", source, destination, *TO_NHWC)

    def test_requests_that_do_not_fit_the_file(self):
        for arguments, words in [
            (("--from", "CHW", "--to", "HWC"), "has 3 dimensions, but the array's shape is (2, 3,"),
            (("--from", "NCHW", "--to", "NHW"), "axis C has extent 3"),
            (("--from", "CHW8c", "--to", "HWC"), "but the file's is (2, 3, 40, 50)"),
            ((*TO_NHWC, "--size", "C=2"), "have shape (2, 2, 40, 50)"),
            (("--from", "NCHW", "--to", "kDLA_LINEAR"), "leaves gaps"),
        ]:
            self.assert_refused(words, *CONVERT, *arguments)
        self.assert_refused("listed twice", "permute", "in.npy", "out.npy", "--axes", "0,1,1,2")

    def test_bad_usage(self):
        for arguments, words in [
            ((*CONVERT, "--from", "NCHW"), "--to is required"),
            ((*CONVERT, "--from", "NCHW", "--to", "kCHW3"), "did you mean kCHW2"),
            ((*CONVERT, *TO_NHWC, "--size", "C"), "expected NAME=SIZE"),
            ((*CONVERT, *TO_NHWC, "--size", "D=1"), "no such axis"),
            (("permute", "in.npy", "out.npy", "--axes", "0,x"), '"x" is not a 64-bit integer'),
            (("rearrange", "in.npy", "out.npy", "a (b -> a b"), "column 3"),
            (("explain", *TO_NHWC, "--shape", "1,1,1,1", "--dtype", "f33"), "unknown dtype"),
            (("transpose",), "transpose"),
        ]:
            self.assert_refused(words, *arguments, status=2)

    def test_no_room_for_the_output(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.assert_refused("cannot reserve 48128 bytes", *CONVERT, *TO_NHWC, preexec_fn=limit)

    def skip_unless_works(self, *command, **options):
        try:
            subprocess.run(command, check=True, capture_output=True, cwd=self.folder, **options)
        except (OSError, subprocess.CalledProcessError):
            self.skipTest(f"{command[0]} cannot run in that way here")

    def test_a_full_disk(self):
        """On a real file system of 64 KiB, which only this test's own processes see."""
        (self.folder / "disk").mkdir()
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        mount = "mount -t tmpfs -o size=64k none disk"
        self.skip_unless_works(*private, mount)
        script = f'{mount} && cp in.npy disk/ && "$@"; ls -A disk; cmp in.npy disk/in.npy'
        output = self.run_command(
            "convert", "in.npy", "disk/in.npy", *TO_NHWC, launcher=[*private, script, "sh"]
        )
        self.assertRegex(output, r"^in.npy\n.*cannot reserve.*No space left on device\n$")

    def test_an_unwritable_folder(self):
        launcher = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        self.skip_unless_works(*launcher, "true")
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o700)
        self.assert_refused("out.npy: Permission denied", *CONVERT, *TO_NHWC, launcher=launcher)

    def test_a_file_larger_than_the_memory_limit_converts(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (24 << 20, 24 << 20))

        self.skip_unless_works(BIN / "restride", "--help", preexec_fn=limit)  # Not under ASan.
        array = random_array((1, 3, 4096, 4096), "u2")
        np.save(self.input, array)
        self.run_command(*CONVERT, *TO_NHWC, "--threads", "2", preexec_fn=limit)
        self.assert_same_bits(np.load(self.folder / "out.npy"), array.transpose(0, 2, 3, 1))

    def test_threads_that_find_no_memory_are_done_without(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (40 << 20, 40 << 20))

        self.skip_unless_works(BIN / "restride", "--help", preexec_fn=limit)
        array = random_array((1, 3, 2048, 2048), "u1")
        np.save(self.input, array)
        self.run_command(*CONVERT, *TO_NHWC, "--threads", "64", preexec_fn=limit)
        self.assert_same_bits(np.load(self.folder / "out.npy"), array.transpose(0, 2, 3, 1))

    def test_a_second_array_in_a_file_is_not_lost(self):
        with self.input.open("ab") as file:
            np.save(file, np.zeros(3))
        self.assert_refused("would lose", "convert", "in.npy", "./in.npy", *TO_NHWC)
        self.assertIn("152 more bytes after its first array", self.run_command(*CONVERT, *TO_NHWC))

    def test_a_replaced_file_keeps_its_owner_and_mode(self):
        output = self.folder / "out.npy"
        try:
            os.chown(output, 1234, 5678)
        except OSError:
            self.skipTest("only root can give a file away")
        output.chmod(0o640)
        self.run_command(*CONVERT, *TO_NHWC)
        status = output.stat()
        self.assertEqual(
            (status.st_uid, status.st_gid, status.st_mode & 0o777), (1234, 5678, 0o640)
        )

    def test_long_work_shows_progress_and_an_interrupt_leaves_nothing(self):
        np.lib.format.open_memmap(self.input, "w+", "u1", (1, 3, 16384, 16384))
        terminal, program_side = pty.openpty()
        self.addCleanup(os.close, terminal)
        command = [BIN / "restride", *CONVERT, *TO_NHWC, "--threads", "1"]
        with subprocess.Popen(command, cwd=self.folder, stderr=program_side) as process:
            os.close(program_side)
            while len(os.listdir(self.folder)) == 2 and process.poll() is None:
                time.sleep(0.001)
            # Pausing it until the bar appears makes the work long on any machine.
            os.set_blocking(terminal, False)
            shown = b""
            while b"%" not in shown and process.poll() is None:
                process.send_signal(signal.SIGSTOP)
                time.sleep(0.15)
                process.send_signal(signal.SIGCONT)
                time.sleep(0.005)
                try:
                    shown += os.read(terminal, 100)
                except BlockingIOError:
                    continue
            process.send_signal(signal.SIGTERM)
        self.assertIn(b"converting [", shown)
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(sorted(os.listdir(self.folder)), ["in.npy", "out.npy"])
        self.assertEqual((self.folder / "out.npy").read_text(), "an earlier result")
