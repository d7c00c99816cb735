"""Renders a page as one self-contained HTML file."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from valuebench.report.page import Page


def render_html(page: Page) -> str:
    templates = Environment(
        loader=PackageLoader("valuebench.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    return templates.get_template("report.html.jinja").render(page=page)
