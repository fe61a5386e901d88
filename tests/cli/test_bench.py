"""restride-bench's reports agree with themselves. No test looks at how long anything took."""

import json
import math
from html.parser import HTMLParser

from support import CommandTest

QUICK = ("--rounds", "1", "--shape", "1,16,8,8")


class Tags(HTMLParser):
    def __init__(self):
        super().__init__()
        self.names = []
        self.attributes = set()

    def handle_starttag(self, tag, attrs):
        self.names.append(tag)
        self.attributes.update(name for name, _ in attrs)


class Bench(CommandTest):
    program = "restride-bench"

    def studies(self, *arguments):
        self.text = self.run_command(*arguments, "--json", "out.json")
        return json.loads((self.folder / "out.json").read_text())["studies"]

    def test_every_shape_dtype_and_pair_of_layouts_is_there(self):
        studies = self.studies(*QUICK, "--shape", "2,20,5,7", "--dtype", "f32,u8")
        self.assertEqual([s["dtype"] for s in studies], ["f32", "u8"] * 2)
        self.assertEqual(studies[2]["shape"], [2, 20, 5, 7])
        self.assertIn("# u8 NCHW (2, 20, 5, 7) on 1 thread", self.text)
        for study in studies:
            self.assertEqual(len({(c["from"], c["to"]) for c in study["conversions"]}), 16)
            self.assertTrue(all(c["seconds"] > 0 for c in study["conversions"]))
            self.assertEqual(len(study["consumers"]), 16)
            self.assertFalse([c for c in study["consumers"] if "differs" in c["note"]])

    def test_the_layers_to_pay_follow_from_the_times(self):
        (study,) = self.studies("--rounds", "1", "--shape", "1,32,28,28")
        timed = [c for c in study["consumers"] if c["seconds"]]
        if not timed:
            self.skipTest("built without oneDNN and Eigen")
        cost = {(c["from"], c["to"]): c["seconds"] for c in study["conversions"]}
        at_home = {c["name"]: c["seconds"] for c in timed if c["layout"] == "NCHW"}
        for consumer in (c for c in timed if c["layout"] != "NCHW" and c["name"] in at_home):
            back = 0 if "sum" in consumer["name"] else cost[consumer["layout"], "NCHW"]
            detour = cost["NCHW", consumer["layout"]] + back
            self.assertTrue(math.isclose(consumer["detour_seconds"], detour, rel_tol=1e-9))
            saving = at_home[consumer["name"]] - consumer["seconds"]
            pays = saving >= 0.05 * at_home[consumer["name"]]
            expected = int(consumer["detour_seconds"] / saving) + 1 if pays else None
            self.assertEqual(consumer["layers_to_pay"], expected)

    def test_other_axes_get_conversions_only(self):
        (study,) = self.studies(*QUICK, "--layouts", "BSHD,BHSD")
        self.assertEqual((len(study["conversions"]), study["consumers"]), (4, []))
        self.assertIn("none was timed", self.text)

    def test_the_page_has_charts_and_needs_nothing_else(self):
        self.run_command(*QUICK, "--html", "out.html")
        tags = Tags()
        tags.feed((self.folder / "out.html").read_text())
        self.assertEqual((tags.names.count("svg"), tags.names.count("table")), (2, 2))
        self.assertFalse({"script", "link", "img"} & set(tags.names))
        self.assertFalse({"src", "href"} & tags.attributes)

    def test_mistakes_are_refused_before_anything_is_written(self):
        command = (*QUICK, "--json", "out.json")
        self.assert_refused("<b>", *command, "--layouts", "NCHW,<b>", status=2)
        self.assert_refused("no elements", *command, "--shape", "0,1,1,1", status=2)
        self.assert_refused("more memory", *command, "--shape", "9999,9999,999,999")
        self.assert_refused("absent/out.html", *command, "--html", "absent/out.html")
        self.assert_refused("--shape", status=2)
