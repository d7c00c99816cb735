"""One self-contained page."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from valuebench.measure.measurement import Measurement
from valuebench.report import figures
from valuebench.report.advice import findings


def render_html(result: Measurement) -> str:
    from valuebench.report.plots import plots  # Matplotlib is slow to import, and a run needs it last.

    templates = Environment(
        loader=PackageLoader("valuebench.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    return templates.get_template("report.html.jinja").render(
        result=result, figures=figures, findings=findings(result), plots=plots(result)
    )
