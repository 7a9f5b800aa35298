"""The templates of every page. Values are escaped, so users' text stays text."""

import jinja2


def template(package: str, name: str) -> jinja2.Template:
    """From the package's `templates` folder. It may include those of the report."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("marsight.report")])
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined).get_template(name)
