"""Build the API reference from the docstrings, into build/api.

python -m scripts.build_reference
"""

import warnings
from pathlib import Path

import pdoc
import pdoc.render

import gatcaru

if __name__ == "__main__":
    # pdoc reads a module's dictionary, where names that load on first use do not stand.
    vars(gatcaru).update({name: getattr(gatcaru, name) for name in gatcaru.__all__})
    warnings.filterwarnings("error", ".*does not resolve")
    pdoc.render.configure(docformat="google")
    pdoc.pdoc("gatcaru", "gatcaru.nn", output_directory=(folder := Path("build/api")))
    page = (folder / "gatcaru.html").read_text(encoding="utf-8")
    if missing := [name for name in gatcaru.__all__ if f'id="{name}"' not in page]:
        raise SystemExit(f"The reference lacks {', '.join(missing)}.")
    print(folder / "index.html")
