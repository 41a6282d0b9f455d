"""The static files, joined into the served page or the offline one."""

import re
from base64 import b64encode
from graphlib import TopologicalSorter
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from stream_clda.web.guard import BASE_POLICY

_STATIC = Path(__file__).resolve().with_name("static")
_STYLES = [f"css/{name}.css" for name in ("base", "layout", "parts", "pages")]
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const) (\w+))", re.MULTILINE)


def plotly_script() -> Path:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


def served_page() -> str:
    return _page("", ['<script src="live.js"></script>'])


def offline_page(answers: str) -> str:
    """Holds its scripts and the JSON `answers`. Its policy lets only these scripts run."""
    scripts = [_read(plotly_script()), script("report.js")]
    policy = f"{BASE_POLICY}; script-src {' '.join(map(_hash_source, scripts))}"
    inert = answers.replace("<", r"\u003c")
    data = f'<script id="answers" type="application/json">{inert}</script>'
    return _page(
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        [data, *(f"<script>{text}</script>" for text in scripts)],
    )


def _hash_source(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _page(policy: str, scripts: list[str]) -> str:
    styles = "".join(_read(_STATIC / name) for name in _STYLES)
    page = Template(_read(_STATIC / "index.html"))
    return page.substitute(policy=policy, styles=styles, scripts="\n".join(scripts))


def script(entry: str) -> str:
    """A module and its imports as one script: one request, and a file: page cannot import."""
    return '"use strict";\nconst modules = {};\n' + "".join(map(_as_function, _modules(entry)))


def _modules(entry: str) -> list[str]:
    """A module and all that it needs, each after its imports."""
    imports: dict[str, list[str]] = {}
    waiting = [entry]
    while waiting:
        if (name := waiting.pop()) not in imports:
            found = _IMPORT.findall(_read(_STATIC / name))
            imports[name] = [_resolve(name, target) for _, target in found]
            waiting += imports[name]
    return list(TopologicalSorter(imports).static_order())


def _as_function(name: str) -> str:
    source = _IMPORT.sub(
        lambda found: f'const {found[1]} = modules["{_resolve(name, found[2])}"];',
        _read(_STATIC / name),
    )
    exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", source)
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'


def _resolve(importer: str, target: str) -> str:
    return ((_STATIC / importer).parent / target).resolve().relative_to(_STATIC).as_posix()


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
