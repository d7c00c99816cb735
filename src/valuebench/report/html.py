"""Renders a page as one self-contained HTML file."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from valuebench.report.page import Page, Viewer


def _inlined(*names: str) -> str:
    return "\n".join((files("valuebench.report") / "board" / name).read_text("utf-8") for name in names)


def _board_parts(viewer: Viewer) -> dict[str, str]:
    """Return the board's style and script, and the hash that lets that script run and no other."""
    script = _inlined("dom.js", "words.js", f"{viewer.game}.js", "chart.js", "panels.js", "viewer.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return {"style": _inlined("page.css", f"{viewer.game}.css"), "script": script, "script_digest": digest}


def render_html(page: Page) -> str:
    templates = Environment(
        loader=PackageLoader("valuebench.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    if page.viewer:
        return templates.get_template("board/page.html.jinja").render(page=page, **_board_parts(page.viewer))
    return templates.get_template("report.html.jinja").render(page=page)
