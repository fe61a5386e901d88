"""`restride tune`, and `--tuning` on the other commands."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from support import CommandTest, random_array

CONVERSION = ("--from", "NCHW", "--to", "NHWC")
SHAPE = ("--shape", "2,24,20,20")
TUNE = ("tune", "my.tuning", *CONVERSION, "--seconds", "0.01")


class Tune(CommandTest):
    def test_a_file_is_made_added_to_and_used(self):
        self.assertIn("now has 1 conversion\n", self.run_command(*TUNE, *SHAPE))
        self.assertIn("now has 2 conversions", self.run_command(*TUNE, "--shape", "1,3,64,64"))
        self.assertIn("now has 2 conversions", self.run_command(*TUNE, *SHAPE))
        explain = ("explain", *CONVERSION, *SHAPE)
        self.assertIn(", measured,", self.run_command(*explain, "--tuning", "my.tuning"))
        self.assertIn(", estimated,", self.run_command(*explain))

        array = random_array((2, 24, 20, 20), "f4")
        result = self.through(array, "convert", *CONVERSION, "--tuning", "my.tuning")
        self.assert_same_bits(result, np.ascontiguousarray(array.transpose(0, 2, 3, 1)))

    def test_a_profile_joins_the_conversions_of_a_file(self):
        self.run_command(*TUNE, *SHAPE)
        printed = self.run_command("profile", "my.tuning")
        self.assertRegex(printed, r"\Amachine .*\nprofile l1_bytes=\d+ .*_bytes=\d+\n\Z")
        self.assertIn("now has 2 conversions", self.run_command(*TUNE, "--shape", "1,3,64,64"))
        self.assertIn(printed, (self.folder / "my.tuning").read_text())

    def test_four_at_once_lose_nothing(self):
        def tune(side):
            self.run_command(*TUNE[:-1], "0.1", "--shape", f"1,3,{side},64")

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(tune, range(8, 12)))
        self.assertIn("now has 5 conversions", self.run_command(*TUNE, *SHAPE))

    def test_spaces_at_the_ends_of_lines_change_nothing(self):
        self.run_command(*TUNE, *SHAPE)
        path = self.folder / "my.tuning"
        path.write_bytes(path.read_bytes().replace(b"\n", b" \t \r\n"))
        explain = ("explain", *CONVERSION, *SHAPE, "--tuning", "my.tuning")
        self.assertIn(", measured,", self.run_command(*explain))

    def test_a_damaged_file_is_reported_and_left_alone(self):
        self.run_command(*TUNE, *SHAPE)
        path = self.folder / "my.tuning"
        path.write_text(path.read_text().replace("NCHW", "NCHV"))
        np.save(self.folder / "in.npy", random_array((2, 24, 20, 20), "f4"))
        message = "my.tuning: the tuning file is damaged: its checksum does not match"
        self.assert_refused(message, *TUNE, *SHAPE)
        self.assert_refused(message, "profile", "my.tuning")
        convert = ("convert", "in.npy", "out.npy", *CONVERSION, "--tuning")
        self.assert_refused(message, *convert, "my.tuning")
        self.assert_refused("not a tuning file", *convert, "in.npy")
        self.assert_refused("cannot open absent", *convert, "absent")

    def test_a_bad_request_makes_no_file(self):
        self.assert_refused("has 4 axes", *TUNE, "--shape", "2,3")
        self.assert_refused("--seconds", "tune", "x", *CONVERSION, *SHAPE, "--seconds=0", status=2)
