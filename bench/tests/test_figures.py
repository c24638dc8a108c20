"""The arithmetic behind the published figures, and how they are shown."""

import unittest
from xml.etree import ElementTree

from driver import chart
from driver.cases import all_cases
from driver.figures.scaling import COMPUTE_BOUND
from driver.ratios import Contest

CONTEST = Contest(ours=["A", "B"], peers=["P", "Q"])


class Ratios(unittest.TestCase):
    def test_the_faster_peer_counts_and_our_other_platform_does_not(self) -> None:
        self.assertEqual(CONTEST.ratios({"A": 1, "B": 8, "P": 4, "Q": 6}), {"A": 4, "B": 0.5})

    def test_a_failed_case_leaves_no_geomean(self) -> None:
        geomeans = CONTEST.geomeans([{"A": 1, "B": 1, "P": 8}, {"A": 1, "Q": 2}])
        self.assertEqual(list(geomeans), ["A"])
        self.assertAlmostEqual(geomeans["A"], 4)

    def test_a_table_marks_what_failed(self) -> None:
        table = Contest(["A"], ["P"]).table("Title", "case", {"x": {"A": 0.002, "P": 0.0123}, "y": {"P": 0.5}})
        self.assertEqual(
            table.markdown().splitlines()[2:],
            [
                "| case |       A |       P | A ratio |",
                "| ---- | ------: | ------: | ------: |",
                "| x    | 2.00 ms | 12.3 ms |   6.15x |",
                "| y    |       - |  500 ms |       - |",
            ],
        )


class Chart(unittest.TestCase):
    def test_bars_are_logarithmic_and_names_stay_text(self) -> None:
        svg = ElementTree.fromstring(chart.draw("t", ["A"], {"<&>": {"A": 4}, "slow": {"A": 0.5}, "broken": {}}, {}))
        _legend, fast, slow = (float(bar.attrib["width"]) for bar in svg.iterfind("*[@class='series0']"))
        self.assertAlmostEqual(fast / slow, 2, places=2)
        self.assertLessEqual({"<&>", "failed"}, set(svg.itertext()))


class Cases(unittest.TestCase):
    def test_each_case_has_both_languages(self) -> None:
        for case in all_cases().values():
            for suffix in (".cl", ".cu"):
                self.assertTrue(case.kernels.with_suffix(suffix).exists(), f"{case.name}{suffix}")

    def test_the_compute_bound_cases_exist(self) -> None:
        self.assertLessEqual(set(COMPUTE_BOUND), set(all_cases()))
