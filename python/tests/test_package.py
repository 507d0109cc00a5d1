"""The package as a whole: its command, its docs, its examples, and how it shares the interpreter."""

import doctest
import multiprocessing
import os
import re
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import mirrorcheck as mc
from mirrorcheck import _flags, _tasks

ROOT = Path(__file__).parents[2]
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "import mirrorcheck" in page.read_text()
]


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "mirrorcheck", *words], check=False, capture_output=True, text=True
    )


def test_the_command_has_the_same_message_and_its_exit_status():
    with pytest.raises(ValueError) as caught:
        mc.eval("1 +")
    refusal = command("eval", "1 +")
    assert (refusal.returncode, refusal.stderr.rstrip()) == (2, f"error: {caught.value}".rstrip())
    assert command("--version").stdout == f"mirrorcheck {mc.__version__}\n"


@pytest.mark.parametrize(
    ("name", "flags", "own"),
    [
        ("check", _flags.CheckFlags, {"claim"}),
        ("eval", _flags.EvalFlags, {"cases"}),
        ("audit", _flags.AuditFlags, {"cases"}),
        ("run", _flags.RunFlags, {"start"}),
    ],
)
def test_the_typed_keywords_are_the_flags(name, flags, own):
    listed = re.findall(r"^ +(?:-\w, )?--([\w-]+)", command(name, "--help").stdout, re.MULTILINE)
    keywords = {flag.replace("-", "_") for flag in listed} - {"help", "json"}
    assert keywords == set(flags.__annotations__) | own


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_python_in_the_docs_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    Path("page.py").write_text("\n".join(blocks))
    for name, test in runpy.run_path("page.py").items():
        if name.startswith("test_"):
            test()


@pytest.mark.parametrize("module", [mc, _tasks])
def test_the_docstrings_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@pytest.mark.parametrize("name", ["poisson_deconvolution", "d_optimal_design", "phase_retrieval"])
def test_each_example_reaches_an_independent_optimum(name):
    runpy.run_path(str(ROOT / "examples" / "python" / f"{name}.py"))


@pytest.mark.parametrize(
    "endless",
    [
        lambda: mc.check("exp(s) > s", effort=1e6),
        lambda: mc.run("least-squares", np.eye(50), np.ones(50), batch=1, steps=10**15),
        lambda: mc.audit("exp(g)", np.exp, count=10**9),
        lambda: mc.audit("t", [sys.executable, "-c", "import time; time.sleep(600)"], timeout=600),
        lambda: mc.minimize(lambda x: (x @ x, 2 * x), [1.0], ell=1e9, step="constant", steps=10**15),
    ],
)
def test_a_long_call_lets_other_threads_run_and_answers_ctrl_c(endless):
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        endless()
    signal.signal(signal.SIGINT, previous)


def test_the_stubs_match_the_extension(tmp_path):
    stubtest = [sys.executable, "-m", "mypy.stubtest", "mirrorcheck._native"]
    subprocess.run(stubtest, cwd=tmp_path, env={**os.environ, "MYPYPATH": str(ROOT / "python")}, check=True)


def grade():
    return mc.audit("sqrt(t)", np.sqrt, count=100).grade


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_still_works():
    with multiprocessing.get_context("fork").Pool(1) as early:
        assert grade() == early.apply(grade)
    with multiprocessing.get_context("fork").Pool(1) as late:
        assert late.apply_async(grade).get(60) == "accurate"
