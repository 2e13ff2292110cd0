"""The shipped checkpoints listen, in any language, and the picture cannot drown a talk."""

import numpy as np
import pytest
import torch
from scipy.stats import spearmanr

from gatcaru.checkpoint import SHIPPED_MODELS, Checkpoint
from gatcaru.errors import GatcaruError
from gatcaru.features.text import TextEncoder
from gatcaru.hub import REVISIONS
from gatcaru.model.trained import Model
from gatcaru.streams import Streams, even_edges
from gatcaru.times import Cue

# Each row is one sentence in English, German and Chinese, and whether it is of substance.
TALK = [
    ("Can everybody at the back hear me all right?", "Können mich hinten alle gut hören?", "后面的各位都能听清楚吗？", False),
    ("Today we compare two designs for the new bridge.", "Heute vergleichen wir zwei Entwürfe für die neue Brücke.", "今天我们比较新桥的两种设计方案。", True),
    ("Sorry, let me just find the right slide here.", "Entschuldigung, ich suche nur kurz die richtige Folie.", "抱歉，让我找一下正确的幻灯片。", False),
    ("Steel is lighter, but it costs twice as much as concrete.", "Stahl ist leichter, kostet aber doppelt so viel wie Beton.", "钢材更轻，但成本是混凝土的两倍。", True),
    ("Yes, well, I don't know, something like that anyway.", "Ja, nun, ich weiß nicht, so ungefähr jedenfalls.", "是啊，我也不知道，反正差不多吧。", False),
    ("Most residents want a separate lane for bicycles.", "Die meisten Anwohner wollen eine eigene Spur für Fahrräder.", "大多数居民希望有一条单独的自行车道。", True),
    ("Oh, I seem to have dropped my pen again.", "Oh, mir ist wohl wieder der Stift heruntergefallen.", "哦，我好像又把笔弄掉了。", False),
    ("We therefore recommend concrete, with a wider deck.", "Wir empfehlen daher Beton mit einer breiteren Fahrbahn.", "因此我们建议采用混凝土，并加宽桥面。", True),
    ("Okay, good, that's all right then, I suppose.", "Okay, gut, dann ist das wohl in Ordnung.", "好的，那我想就这样吧。", False),
    ("The budget for the whole project is nine million euros.", "Das Budget für das ganze Projekt beträgt neun Millionen Euro.", "整个项目的预算是九百万欧元。", True),
    ("Thank you very much, and see you all later.", "Vielen Dank, und bis später alle zusammen.", "非常感谢，大家回头见。", False),
]  # fmt: skip
SUBSTANCE = np.array([row[-1] for row in TALK])


@pytest.fixture(scope="module", params=SHIPPED_MODELS)
def model(request):
    return Model(Checkpoint.load(request.param), torch.device("cpu"))


@pytest.fixture(scope="module")
def talks():
    """Every sentence lasts four seconds, so that only its words can set it apart."""
    encoder, steps = TextEncoder(Checkpoint.load().features, "cpu"), even_edges(4 * len(TALK), 2)
    return [
        encoder.add(
            Streams(steps, {}), [Cue(4 * n, 4 * n + 4, row[k]) for n, row in enumerate(TALK)]
        )
        for k in range(3)
    ]


def by_sentence(model, streams):
    return model.score(streams).reshape(-1, 2).mean(1)


def test_a_talk_and_its_translations_rank_their_sentences_alike(model, talks):
    english, *others = (by_sentence(model, talk) for talk in talks)
    for scores in (english, *others):
        assert spearmanr(english, scores).statistic > 0.8
        assert (scores[SUBSTANCE][:, None] > scores[~SUBSTANCE]).mean() > 0.85


def test_changing_slides_do_not_change_a_talk_s_scores(model, talks):
    rng, talk = np.random.default_rng(0), talks[0]
    slides = {
        name: rng.exponential(size=(5, *shape)).astype("f2")[np.arange(len(talk)) // 5]
        for name, shape in model.checkpoint.shapes.items()
        if name not in talk.arrays
    }
    shown = Streams(talk.edges_s, talk.arrays | slides)
    np.testing.assert_allclose(model.score(shown), model.score(talk), atol=1e-4)


def test_the_pretrained_models_are_recorded_at_their_pinned_commits(model):
    features = model.checkpoint.features
    assert len(features.revisions) == 2 + features.siglip
    assert dict(features.revisions).items() <= REVISIONS.items()


def test_a_store_may_lack_words_and_a_title_but_not_a_backbone():
    accurate, default = Checkpoint.load("accurate"), Checkpoint.load()
    silent = {n: s for n, s in accurate.shapes.items() if n not in ("speech", "speaking", "title")}
    accurate.check_fits("store", accurate.features, silent)
    accurate.check_fits("store", default.features, {"speech": [384], "speaking": [4]})
    with pytest.raises(GatcaruError, match="needs a stream"):
        accurate.check_fits("store", default.features, default.shapes)


def test_a_run_of_one_s_own_may_be_named_accurate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Checkpoint.load().save(tmp_path / "accurate")
    assert Checkpoint.load("accurate").key == Checkpoint.load().key
