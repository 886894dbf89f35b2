"""--html. A report is also well-formed XML, which is how these tests read it."""

import math
import re
import unittest
from statistics import NormalDist
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from program import ROOT, ProgramTest, quoted

SCHOOLS = quoted(ROOT / "models/eight_schools.bm") + " " + quoted(ROOT / "models/eight_schools.csv")
CHECK = "The data against the model"


def text_of(element: Element | None) -> str:
    assert element is not None
    return "".join(element.itertext())


def sections_of(page: Element) -> dict[str, Element]:
    return {text_of(section.find("h2")): section for section in page.iter("section")}


def verdict_of(page: Element) -> str:
    return text_of(page.find("body/header/div"))


def points_of(chart: Element, style: str) -> list[tuple[float, float]]:
    """The points of a mark: its x on the scale of the axis's labels, and its y down the drawing."""
    ticks = [
        (float(label.attrib["x"]), float(text_of(label).replace("\N{MINUS SIGN}", "-")))
        for label in chart.findall("text[@class='middle']")
    ]
    (left, least), (right, most) = ticks[0], ticks[-1]
    inside = chart.findall("svg")[0]
    path = inside.findall(f"path[@class='{style}']")[0].attrib["d"]
    return [
        (least + (float(inside.attrib["x"]) + float(x) - left) * (most - least) / (right - left), float(y))
        for x, y in re.findall(r"(-?[\d.]+) (-?[\d.]+)", path)
    ]


class ReportTest(ProgramTest):
    def report(self, command: str, status: int = 0) -> Element:
        self.output(f"bmi {command} --html r.html", status)
        text = self.read("r.html")
        self.assertLess(len(text), 600_000)
        page = ElementTree.fromstring(text)
        for element in page.iter():
            self.assertNotIn(element.tag, ("script", "link", "img", "iframe", "a"))
            for name, value in element.attrib.items():
                self.assertNotRegex(name, "^on|href|src")
                self.assertNotRegex(value, "nan|inf")
        self.assertNotRegex(text_of(page.find("head/style")), r"url\(|@import")
        return page

    def test_a_sampled_fit_has_every_section_after_its_verdict(self) -> None:
        page = self.report(f"run {SCHOOLS} --method nuts")
        self.assertIn("passed its checks", verdict_of(page))
        self.assertEqual(
            [title for title in sections_of(page) if title != "Notes"],
            ["Model", "Summary", "Posteriors", "Intervals by level", "Chains", "Pairs", CHECK],
        )

    def test_a_report_changes_no_result_and_does_not_depend_on_threads(self) -> None:
        for files in (SCHOOLS, "m.bm d.csv"):
            with_report = self.output(f"bmi run {files} --json --threads 1 --html one.html")
            self.assertEqual(with_report, self.output(f"bmi run {files} --json"))
            self.output(f"bmi run {files} --threads 3 --html three.html")
            self.assertTrue(self.read("one.html") == self.read("three.html"))

    def test_a_closed_form_and_its_prior_are_drawn_to_one_scale(self) -> None:
        sections = sections_of(self.report("run m.bm d.csv"))
        self.assertNotIn("Chains", sections)
        chart = sections["Posteriors"].findall(".//figure/svg")[0]
        posterior, prior = NormalDist(1.5, 0.5), NormalDist(0, 1)
        base = max(y for _, y in points_of(chart, "fill-pale"))
        scale = (base - min(y for _, y in points_of(chart, "curve"))) / posterior.pdf(1.5)
        # The prior is drawn from 20,000 draws, 650 to a cell at its peak: 3 standard errors are 0.05.
        for style, truth, tolerance in (("curve", posterior, 0.005), ("prior", prior, 0.05)):
            for x, y in points_of(chart, style):
                self.assertAlmostEqual((base - y) / scale, truth.pdf(x), delta=tolerance)
        self.assertAlmostEqual(points_of(chart, "dot")[0][0], 1.5, delta=0.01)

    def test_each_method_shows_what_it_has(self) -> None:
        for method, verdict in (
            ("map", "Point"),
            ("mle", "Point"),
            ("laplace", "approximate"),
            ("mh", "passed"),
        ):
            page = self.report(f"run m.bm d.csv --method {method}")
            self.assertIn(verdict, verdict_of(page))
            self.assertEqual("Posteriors" in sections_of(page), verdict != "Point")
            self.assertEqual("Chains" in sections_of(page), method == "mh")

    def test_awkward_quantities_are_drawn_or_left_out(self) -> None:
        self.write(
            "m.bm",
            "data y\nmu ~ flat()\ny ~ normal(mu, 1)\nwild ~ cauchy(4e9, 1e-2)\nk ~ poisson(3)\n"
            "report two = 2\nreport tiny = 1e-200 * mu\nreport positive = mu > 0\n"
            "report huge = exp(900 * mu)\n",
        )
        self.output("bmi run m.bm d.csv --draws 500 --html r.html || test $? = 3")
        posteriors = sections_of(ElementTree.fromstring(self.read("r.html")))["Posteriors"]
        self.assertEqual([text_of(title) for title in posteriors.iter("b")], ["mu", "wild", "k", "tiny"])
        self.assertIn("improper", text_of(posteriors))
        self.assertNotRegex(self.read("r.html"), r' d="[^"]*(nan|inf)')

    def test_divergences_are_marked_and_distrust_comes_first(self) -> None:
        self.write("m.bm", "v ~ normal(0, 5)\nx ~ normal(0, exp(v))\nz ~ normal(0, exp(v))\n")
        page = self.report("run m.bm --method nuts --no-rewrite all --warmup 200 --draws 500", 3)
        self.assertTrue(verdict_of(page).startswith("Do not trust"))
        self.assertTrue(sections_of(page)["Pairs"].findall(".//figure//path[@class='dot-alarm']"))

    def test_labels_stay_text(self) -> None:
        label = "</text></svg><b>R&D"
        self.write("<m>.bm", "data g, y  # </pre><script>\nm[g] ~ normal(0, 1)\ny ~ normal(m[g], 1)\n")
        self.write("d.csv", f'g,y\n{label},1\n"a\x1b""{"long" * 50}",2\n')
        for command in ("run '<m>.bm'", "predict '<m>.bm'", "compare '<m>.bm' m.bm"):
            page = self.report(f"{command} d.csv")
            self.assertIn("# </pre><script>", text_of(page))
            self.assertIn("<m>.bm", text_of(page))
        self.assertIn(f"m[{label}]", text_of(self.report("run '<m>.bm' d.csv")))

    def test_many_parameters_and_rows_keep_it_small(self) -> None:
        self.write("m.bm", "data g, y\nm[g] ~ normal(0, 1)\ny ~ normal(m[g], 1)\n")
        self.write("d.csv", "g,y\n" + "".join(f"g{i},{2 * math.sin(i * i):.3f}\n" for i in range(1500)))
        self.assertIn("200 of 1500 elements", text_of(self.report("run m.bm d.csv")))

    def test_a_misfit_is_in_the_verdict(self) -> None:
        self.write("m.bm", "data y\nrate ~ gamma(1, 0.1)\ny ~ poisson(rate)\n")
        self.write("d.csv", "y\n" + "0\n1\n30\n" * 20)
        for command in ("run", "predict"):
            page = self.report(f"{command} m.bm d.csv")
            self.assertIn("does not fit", verdict_of(page))
            self.assertEqual(len(sections_of(page)[CHECK].findall(".//figure")), 2)

    def test_censored_and_categorical_outcomes_are_checked(self) -> None:
        self.write("d.csv", "t,event,c\n" + "1,1,<red>\n2.5,0,blue\n0.5,1,<red>\n" * 5)
        for model, outcome in [
            ("data t, event\nr ~ gamma(1, 1)\nt ~ censored(exponential(r), upper = if(event, inf, t))", "t"),
            ("data c\np ~ dirichlet(ones(levels(c)))\nc ~ categorical(p)", "c"),
        ]:
            self.write("m.bm", model)
            for command in ("run", "predict"):
                section = sections_of(self.report(f"{command} m.bm d.csv"))[CHECK]
                self.assertIn(f"Check of {outcome}: no misfit is seen. Of 15 values", text_of(section))

    def test_a_missing_part_is_explained(self) -> None:
        page = self.report(f"run {SCHOOLS} --keep tau")
        self.assertNotIn(CHECK, sections_of(page))
        self.assertIn("no predictions", text_of(sections_of(page)["Notes"]))

    def test_new_rows_have_intervals(self) -> None:
        self.write("new.csv", "school,std_error\nA,10\nZ,10\n")
        sections = sections_of(self.report(f"predict {SCHOOLS} --on new.csv"))
        self.assertNotIn(CHECK, sections)
        self.assertTrue(sections["Predictions"].findall(".//figure"))

    def test_a_comparison_opens_with_its_finding(self) -> None:
        self.write("far.bm", "data y\nmu ~ normal(-9, 1)\ny ~ normal(mu, 1)\n")
        page = self.report("compare far.bm m.bm d.csv")
        self.assertIn("favour m.bm over far.bm", verdict_of(page))
        self.assertLessEqual({"Evidence", "Cross-validation", "Models"}, set(sections_of(page)))

    def test_it_overwrites_no_input_and_no_other_output(self) -> None:
        self.assert_fails("bmi run m.bm d.csv --html d.csv", 2, "--html would overwrite")
        self.assert_fails("ln -s . here; bmi run m.bm d.csv --out x --html here/x", 2, "--out and --html")


if __name__ == "__main__":
    unittest.main()
