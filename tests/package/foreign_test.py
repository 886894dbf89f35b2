"""Through another language's foreign-function interface, the C API gives the same bytes as the program."""

import ctypes
import re
import unittest

from scratch import BUILD, ROOT, ScratchTest

LIBRARY = ctypes.CDLL(str(BUILD / "libbmi.so"))
FILES = {
    "line.bm": "data x, y\nb ~ normal(0, 2)\ns ~ half_normal(2)\ny ~ normal(b * x, s)\n",
    "flat.bm": "data y\na ~ normal(0, 5)\ny ~ normal(a, 2)\n",
    "d.csv": "g,x,y\na,1,1.2\na,2,1.7\na,3,3.4\nb,4,3.9\nb,5,5.3\nb,6,5.6\n",
    "new.csv": "x\n7\n8\n",
    "point.json": '{"b": 1, "s": 0.5}',
}

Handle = ctypes.c_void_p


def call(name: str, *arguments: object) -> Handle:
    """Calls a function that can fail. Handles are left for the end of the process to free."""
    function = LIBRARY[f"bmi_{name}"]
    function.restype = Handle
    error = Handle()
    converted = (
        given.encode()
        if isinstance(given, str)
        else ctypes.c_size_t(given)
        if isinstance(given, int)
        else given
        for given in arguments
    )
    result = function(*converted, ctypes.byref(error))
    if error:
        LIBRARY.bmi_error_text.restype = ctypes.c_char_p
        raise AssertionError(LIBRARY.bmi_error_text(error).decode())
    return Handle(result)


def model(name: str) -> Handle:
    return call("model_new", FILES[name], name)


def data(name: str) -> Handle:
    handle = call("data_new")
    call("data_read", handle, FILES[name], len(FILES[name]), name, None)
    return handle


def options(**values: object) -> Handle:
    handle = call("options_new")
    for name, value in values.items():
        call("options_set", handle, name, str(value))
    return handle


class ForeignTest(ScratchTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        for name, text in FILES.items():
            cls.write(name, text)

    def assert_same(self, result: Handle, command: str, **files: str) -> None:
        """Compares the table, the JSON, and each format that an option of the command writes to a file."""
        scripts = {"table": f"bmi {command}", "json": f"bmi {command} --json"}
        scripts |= {kind: f"bmi {command} {option} out >/dev/null; cat out" for kind, option in files.items()}
        for kind, script in scripts.items():
            with self.subTest(kind):
                self.assert_text(result, kind, script)

    def assert_text(self, result: Handle, kind: str, script: str) -> None:
        text = ctypes.string_at(call("result_text", result, kind, None)).decode()
        self.assertEqual(text, self.shell(f'PATH="$BUILD:$PATH"; {script}'))

    def test_run(self) -> None:
        asked = options(
            method="nuts", seed=5, chains=3, warmup=300, target_accept=0.9, max_depth=8, hdi="true"
        )
        call("options_set_init", asked, data("point.json"))
        fit = call("run", model("line.bm"), data("d.csv"), asked)
        flags = "--method nuts --seed 5 --chains 3 --warmup 300 --target-accept 0.9 --max-depth 8 --hdi"
        self.assert_same(fit, f"run line.bm d.csv {flags} --init point.json", csv="--out", html="--html")

    def test_run_by(self) -> None:
        columns = (ctypes.c_char_p * 1)(b"g")
        fits = call("run_by", model("line.bm"), data("d.csv"), columns, 1, options(keep_draws=1, keep="b"))
        self.assert_same(fits, "run line.bm d.csv --by g --keep b", csv="--out")

    def test_compare(self) -> None:
        models = (Handle * 2)(model("line.bm"), model("flat.bm"))
        comparison = call("compare", models, 2, data("d.csv"), options(prior_odds="1:9", max_refits=6))
        self.assert_same(
            comparison, "compare line.bm flat.bm d.csv --prior-odds 1:9 --max-refits 6", html="--html"
        )

    def test_predict(self) -> None:
        asked = options(interval=0.8, keep_draws=1)
        prediction = call("predict", model("line.bm"), data("d.csv"), None, data("new.csv"), asked)
        self.assert_same(
            prediction, "predict line.bm d.csv --on new.csv --interval 0.8", csv="--out", html="--html"
        )

    def test_simulate(self) -> None:
        prior = call("simulate", model("flat.bm"), None, options(rows=2, keep_draws=1, draws=200))
        self.assert_text(
            prior, "csv", "bmi simulate flat.bm --rows 2 --draws 200 --out out >/dev/null; cat out"
        )
        simulated = call("simulate_data", model("line.bm"), data("d.csv"), None)
        for kind, file in (("csv", "s.csv"), ("data_json", "s.json")):
            self.assert_text(
                simulated, kind, f"bmi simulate line.bm d.csv --data-out {file} >/dev/null; cat {file}"
            )

    def test_calibrate(self) -> None:
        calibration = call("calibrate", model("flat.bm"), data("d.csv"), options(replicates=30, level=0.001))
        self.assert_same(calibration, "calibrate flat.bm d.csv --replicates 30 --level 0.001")

    def test_explain(self) -> None:
        explanation = call("explain", model("line.bm"), data("d.csv"), options(no_rewrite="all"))
        self.assert_same(explanation, "explain line.bm d.csv --no-rewrite all")
        self.assert_text(explanation, "dot", "bmi explain line.bm d.csv --no-rewrite all --dot")

    def test_eval(self) -> None:
        evaluation = call("eval", model("line.bm"), data("d.csv"), data("point.json"))
        self.assert_same(evaluation, "eval line.bm d.csv --at point.json")

    def test_the_manual_names_every_function_and_option(self) -> None:
        page = (ROOT / "docs/c.md").read_text("utf-8")
        functions = re.findall(r"\b(bmi_\w+)\(", (ROOT / "include/bmi/bmi.h").read_text("utf-8"))
        self.assertEqual([name for name in functions if name not in page and "_free" not in name], [])
        with self.assertRaises(AssertionError) as refusal:
            options(unheard_of=1)
        names = re.findall(r"\w+", str(refusal.exception).partition("choose from")[2])
        self.assertIn("seed", names)
        self.assertEqual([name for name in names if f"`{name}`" not in page], [])


if __name__ == "__main__":
    unittest.main()
