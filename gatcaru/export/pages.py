"""What the report and the index share: their templates, and pictures inside a page."""

from base64 import b64encode
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from gatcaru.times import clock


def render_page(template: str, **values: object) -> str:
    """Fill in a template. Every value is escaped."""
    templates = Environment(
        loader=PackageLoader("gatcaru.export"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.filters |= {"clock": clock, "duration": _duration}
    return templates.get_template(template).render(values, template_text=template_text)


def template_text(name: str) -> str:
    """A style sheet or a script that the pages hold."""
    return files("gatcaru.export").joinpath("templates", name).read_text(encoding="utf-8")


def data_url(content: bytes, kind: str) -> str:
    """An image file as a URL."""
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _duration(time_s: float) -> str:
    return f"{time_s:.1f} s" if time_s < 59.95 else clock(round(time_s))
