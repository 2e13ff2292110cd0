"""Which labels a video keeps: its source's, a spreadsheet's, or those already in the store."""

from dataclasses import dataclass, field, replace

from gatcaru.data.items import Item
from gatcaru.data.labels import Caption, Labels
from gatcaru.data.sheet import SheetLabels


@dataclass(frozen=True)
class Labelling:
    """A video's labels, and which of their parts came from a spreadsheet."""

    labels: Labels = field(default_factory=Labels)
    from_sheet: list[str] | None = field(default_factory=list)
    """`highlights`, `captions` or both. A store of format 1 does not say, and gives None."""


def merge_labels(item: Item, stored: Labelling, same_video: bool) -> Labelling:
    """Lay the newest spreadsheet over earlier ones, and those over the source's own labels.

    A model's captions stay until the video changes or others arrive, and never displace people's.
    """
    # A folder has no labels of its own, but a manifest may have put ratings into the store.
    own = item.labels() if item.labels else replace(stored.labels, highlights=None, captions=())
    earlier = _sheet_part(stored, own, recorded=item.labels is not None)
    newest = item.sheet or SheetLabels()
    highlights = earlier.highlights if newest.highlights is None else newest.highlights
    captions = earlier.captions if newest.captions is None else newest.captions
    if captions and not _by_people(captions) and _by_people(earlier.captions or own.captions):
        captions = earlier.captions

    labels, from_sheet = own, []
    if highlights is not None:
        ratings = own.ratings if item.labels is None and newest.highlights is None else None
        labels = replace(labels, ratings=ratings, highlights=highlights)
        from_sheet.append("highlights")
    if captions:
        labels = replace(labels, captions=captions)
        from_sheet.append("captions")
    elif same_video and not own.captions:
        distilled = tuple(c for c in stored.labels.captions if c.model_labelled)
        labels = replace(labels, captions=distilled)
    return Labelling(labels, from_sheet)


def _sheet_part(stored: Labelling, own: Labels, recorded: bool) -> SheetLabels:
    """The stored labels that came from a sheet: as recorded, or else those that `own` lacks."""
    labels, parts = stored.labels, stored.from_sheet
    if parts is None or not recorded:
        return SheetLabels(
            labels.highlights if own.highlights is None else None,
            None if own.captions else _by_people(labels.captions),
        )
    return SheetLabels(
        labels.highlights if "highlights" in parts else None,
        labels.captions if "captions" in parts else None,
    )


def _by_people(captions: tuple[Caption, ...]) -> tuple[Caption, ...]:
    return tuple(caption for caption in captions if not caption.model_labelled)
