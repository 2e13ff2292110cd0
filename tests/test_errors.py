import os
import sys

import av
import pytest
import torch
from huggingface_hub import constants

from gatcaru import GatcaruError, cli
from gatcaru.config.features import VGG16
from gatcaru.devices import pick_device
from gatcaru.errors import failure
from gatcaru.files import read_text
from gatcaru.hub import REVISIONS, fetch, loading
from tests import made


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (torch.OutOfMemoryError("CUDA out of memory."), "Memory ran out"),
        (MemoryError(), "Memory ran out"),
        (ImportError("libcudnn.so.9: cannot open"), "Install gatcaru again"),
        (ZeroDivisionError("division by zero"), "--verbose"),
        (av.InvalidDataError(1, "Invalid data"), "convert it to MP4"),
    ],
)
def test_a_failure_names_its_own_cause(error, remedy):
    line = failure("a.mp4", error)
    assert type(error).__name__ in line and remedy in line
    assert ("MP4" in line) == (remedy == "convert it to MP4")


@pytest.mark.parametrize("error", [torch.OutOfMemoryError("full"), ImportError("broken")])
def test_only_a_model_of_the_wrong_kind_is_called_so(error):
    with pytest.raises(type(error)), loading("some/model", "a captioner"):
        raise error
    with pytest.raises(GatcaruError, match="safetensors"), loading("some/model", "a captioner"):
        raise ValueError("Unrecognized configuration class")


@pytest.mark.parametrize("flags", [[], ["--verbose"]])
def test_only_verbose_shows_the_traceback(flags, monkeypatch, capsys):
    monkeypatch.setattr("gatcaru.jobs.render.render", lambda *_, **__: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["gatcaru", *flags, "render", "x.json"])
    monkeypatch.setattr(cli, "_tune_process", lambda: None)
    with pytest.raises(SystemExit, match="1"):
        cli.main()
    told = capsys.readouterr().err
    assert "Error: ZeroDivisionError" in told and ("Traceback" in told) == bool(flags)


def test_auto_passes_over_a_gpu_that_torch_cannot_drive(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert pick_device("auto").type == "cpu"
    with pytest.raises(GatcaruError, match="no kernel image"):
        pick_device("cuda")


def test_the_pinned_revision_is_the_one_used():
    assert fetch(VGG16).name == REVISIONS[VGG16]


def test_a_huge_timeout_is_one_that_the_system_can_wait_for(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**10)
    fetch(VGG16)
    assert 3600 <= constants.HF_HUB_ETAG_TIMEOUT < 2**31 / 1000


def test_offline_with_the_models_alone_and_no_usable_cache(film, tmp_path):
    fetch(VGG16)
    (tmp_path / "cache").write_text("A file, so no folder can be made here.")
    offline = {"HF_HUB_OFFLINE": "1", "GATCARU_CACHE": str(tmp_path / "cache")}
    arguments = "summarize", film, "-o", tmp_path, "--captioner", "none"
    result = made.run(*arguments, env=os.environ | offline)
    assert result.returncode == 0, result.stderr
    assert made.frames_of(tmp_path / "film/summary.mp4")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "utf-32"])
def test_text_in_any_usual_encoding(encoding, tmp_path):
    text = "Le garçon a déjà mangé une crêpe à côté de la fenêtre.\n"
    (tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a.txt") == text
