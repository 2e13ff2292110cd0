"""Write docs/settings.md from the settings' defaults and docstrings.

python -m scripts.write_settings
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from gatcaru.config import Config

PAGE = Path(__file__).parents[1] / "docs/settings.md"

_INTRODUCTION = """# Settings

These are the settings of `prepare`, `train` and `crossval`. A `key=value` word on the command line
overrides the YAML file after `-c`, which overrides these defaults. `features.*` is fixed when a
store is prepared. A list is written `model.streams=[picture,motion]`.

| Key | Default | Meaning |
|---|---|---|
"""


def page() -> str:
    """The text of the page."""
    return _INTRODUCTION + "".join(_rows(Config(), ""))


def _rows(section: BaseModel, prefix: str) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        if isinstance(value := getattr(section, name), BaseModel):
            yield from _rows(value, f"{prefix}{name}.")
            continue
        meaning = " ".join((field.description or "").split())
        if get_origin(field.annotation) is Literal:
            meaning += f" One of {', '.join(f'`{v}`' for v in get_args(field.annotation))}."
        shown = str(value).lower() if isinstance(value, bool) else value
        yield f"| `{prefix}{name}` | {'' if value in (None, ()) else f'`{shown}`'} | {meaning} |\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
