import inspect
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatcaru
from gatcaru import GatcaruError
from gatcaru.config import load_config
from gatcaru.files import atomic
from gatcaru.selection.length import Length
from gatcaru.streams import even_edges, resample
from gatcaru.times import parse_seconds, timecode
from gatcaru.words import as_sentence, join_words, split_words
from scripts import write_settings
from tests.made import ROOT


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("sead=1", "seed"),
        ("train.epoch=3", "train.epochs"),
        ("lr=0.1", "train.lr"),
        ("modle.width=8", "model.width"),
    ],
)
def test_an_unknown_key_suggests_the_right_one(word, meant):
    with pytest.raises(GatcaruError, match=f"Did you mean '{meant}'"):
        load_config(None, [word])


@pytest.mark.parametrize(
    "word", ["seed", "seed=x", "model.heads=5", "train.lr=.nan", "train=3", "seed=["]
)
def test_a_bad_value_is_refused(word):
    with pytest.raises(GatcaruError):
        load_config(None, [word])


def test_words_override_a_file_which_overrides_the_defaults(tmp_path):
    (path := tmp_path / "c.yaml").write_text("\ufeffseed: 2\ntrain:\n  lr: 1e-4\n  epochs: 7\n")
    config = load_config(path, ["train.epochs=9", "features.sound=none", "head=CAAN"])
    assert (config.seed, config.train.lr, config.train.epochs, config.train.patience) == (
        2,
        1e-4,
        9,
        5,
    )


def test_a_config_cannot_run_code(tmp_path):
    (path := tmp_path / "c.yaml").write_text(
        f"seed: !!python/object/apply:os.mkdir ['{tmp_path}/ran']"
    )
    with pytest.raises(GatcaruError):
        load_config(path)
    assert not (tmp_path / "ran").exists()


def test_the_recipes_load_and_every_key_is_documented():
    assert len({load_config(path) for path in (ROOT / "configs").glob("*.yaml")}) >= 4
    assert write_settings.PAGE.read_text() == write_settings.page(), write_settings.__doc__


@pytest.mark.parametrize(
    "text", ["75.5", "75,5", "1:15.5", "00:01:15,500", " 1m 15.5s", "75.5 S", "7.55E+01"]
)
def test_times(text):
    assert parse_seconds(text) == 75.5


@given(st.integers(0, 10**8))
def test_timecodes_read_back(milliseconds):
    assert parse_seconds(timecode(milliseconds / 1000)) == pytest.approx(milliseconds / 1000)


@given(st.text("0123456789:.,%hms -+einf²٣") | st.text())
def test_any_text_is_a_sensible_time_and_length_or_is_refused(text):
    with suppress(ValueError):
        assert 0 <= parse_seconds(text) < np.inf
    with suppress(GatcaruError):
        assert 0 < Length.parse(text).budget_s(100) <= 100


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 200))
def test_resampling_agrees_with_a_fine_grid(source_step, step, duration):
    source, edges = even_edges(duration, source_step), even_edges(duration, step)
    values = np.random.default_rng(duration).random((len(source) - 1, 2))
    fine = np.repeat(values, np.diff(source).astype(int), axis=0)
    expected = [part.mean(0) for part in np.split(fine, edges[1:-1].astype(int))]
    np.testing.assert_allclose(resample(values, source, edges), expected)


@pytest.mark.parametrize(
    "text", ["Ein Hund läuft.", "一只狗在跑。", "कुत्ता दौड़ता है.", "Он бежит.", "It's a t-shirt."]
)
def test_captions_in_any_script_survive_as_words(text):
    assert len(split_words(text)) >= 2
    assert as_sentence(join_words(split_words(text))).lower() == text.lower()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a").write_text("old")
    with pytest.raises(GatcaruError, match="No space"), atomic(path) as partial:
        partial.write_text("ne")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_help_imports_nothing_heavy():
    code = "import sys, gatcaru.cli as c; c.commands(['--help'], standalone_mode=False); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "summarize" in words and not {"torch", "numpy", "av", "pydantic"} & set(words)


@pytest.mark.parametrize("name", gatcaru.__all__)
def test_every_public_function_documents_its_real_arguments(name):
    assert name in dir(gatcaru)
    public = getattr(gatcaru, name)
    functions = [public]
    if inspect.isclass(public):
        assert public.__doc__ and not public.__doc__.startswith(f"{name}(")
        own = name in ("Summarizer", "Summary")
        functions = [
            f for n, f in vars(public).items() if own and inspect.isfunction(f) and n[0] != "_"
        ]
    for function in functions:
        assert "Example:" in function.__doc__
        assert "Returns:" in function.__doc__ or function.__annotations__["return"] is None
        for argument in inspect.signature(function).parameters.values():
            assert argument.kind != argument.VAR_KEYWORD
            assert argument.name == "self" or f" {argument.name}:" in function.__doc__
