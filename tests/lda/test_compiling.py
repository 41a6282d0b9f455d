"""Compiled code, as new processes find it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import stream_clda

FIT = """
import hashlib, numpy as np
from scipy import sparse
from stream_clda.lda.fit import fit_lda, is_compiled
from stream_clda.lda.infer import fold_in
print(is_compiled())
random, digest = np.random.default_rng(0), hashlib.sha256()
counts = sparse.csr_matrix(random.poisson(random.random((500, 1)), (500, 200)))
for n_topics in (1, 15, 16, 17, 200):
    fit = fit_lda(counts, n_topics, sweeps=12, threads=2)
    mixtures = fold_in(counts[:20], fit.topic_word + 0.01, fit.alpha)
    digest.update(fit.topic_word.tobytes() + fit.alpha.tobytes() + mixtures.tobytes())
print(digest.hexdigest())
"""
ASK = "from stream_clda.lda.fit import is_compiled; print(is_compiled())"


def run(code, folder, **variables):
    inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(
        command, cwd=folder, env=inherited | variables, text=True
    ).split()


@pytest.fixture
def installation(tmp_path):
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(stream_clda.__file__).parent, tmp_path / "stream_clda", ignore=skipped)
    return tmp_path


@pytest.fixture(scope="module")
def digest():
    return run(FIT, Path(stream_clda.__file__).parents[1])[1]


def test_any_processor_gives_the_same_bits_and_keeps_its_code_until_an_edit(installation, digest):
    assert run(FIT, installation, NUMBA_CPU_NAME="generic") == ["False", digest]
    assert run(FIT, installation, NUMBA_CPU_NAME="generic") == ["True", digest]
    with (installation / "stream_clda" / "lda" / "draw.py").open("a") as source:
        source.write("# edited\n")
    assert run(ASK, installation, NUMBA_CPU_NAME="generic") == ["False"]


def test_an_installation_with_nowhere_to_keep_code_works(installation, digest):
    blocked = installation / "stream_clda" / "lda" / "__pycache__"
    blocked.touch()  # a file stops even root from making the folder
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(blocked))
    assert run(FIT, installation, **homes) == ["False", digest]
