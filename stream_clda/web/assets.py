"""The static files, as a served page or joined into one offline page."""

import re
from base64 import b64encode
from graphlib import TopologicalSorter
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from stream_clda.web.guard import BASE_POLICY

STATIC = Path(__file__).resolve().with_name("static")
_STYLES = [f"css/{name}.css" for name in ("base", "layout", "parts", "pages")]
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const) (\w+))", re.MULTILINE)


def plotly_script() -> Path:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


def served_page() -> str:
    """Names every module, so that the browser fetches them in one round."""
    styles = [f'<link rel="stylesheet" href="static/{name}">' for name in _STYLES]
    modules = [f'<link rel="modulepreload" href="static/{name}">' for name in _modules("live.js")]
    return _page(styles + modules, ['<script type="module" src="static/live.js"></script>'])


def offline_page(answers: str) -> str:
    """Holds its styles, scripts and JSON `answers`. The policy lets only these scripts run."""
    scripts = [_read(plotly_script()), _joined("report.js")]
    hashes = " ".join(
        f"'sha256-{b64encode(sha256(s.encode()).digest()).decode()}'" for s in scripts
    )
    head = [
        f'<meta http-equiv="Content-Security-Policy" content="{BASE_POLICY}; script-src {hashes}">',
        *(f"<style>{_read(STATIC / name)}</style>" for name in _STYLES),
    ]
    inert = answers.replace("<", r"\u003c")
    data = f'<script id="answers" type="application/json">{inert}</script>'
    return _page(head, [data, *(f"<script>{script}</script>" for script in scripts)])


def _page(head: list[str], scripts: list[str]) -> str:
    page = Template(_read(STATIC / "index.html"))
    return page.substitute(head="\n".join(head), scripts="\n".join(scripts))


def _modules(entry: str) -> list[str]:
    """A module and all that it needs, each after its imports."""
    imports: dict[str, list[str]] = {}
    waiting = [entry]
    while waiting:
        if (name := waiting.pop()) not in imports:
            found = _IMPORT.findall(_read(STATIC / name))
            imports[name] = [_resolve(name, target) for _, target in found]
            waiting += imports[name]
    return list(TopologicalSorter(imports).static_order())


def _joined(entry: str) -> str:
    """A file: page cannot import, so each module becomes a function that returns its exports."""
    return '"use strict";\nconst modules = {};\n' + "".join(map(_as_function, _modules(entry)))


def _as_function(name: str) -> str:
    source = _IMPORT.sub(
        lambda found: f'const {found[1]} = modules["{_resolve(name, found[2])}"];',
        _read(STATIC / name),
    )
    exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", source)
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'


def _resolve(importer: str, target: str) -> str:
    return ((STATIC / importer).parent / target).resolve().relative_to(STATIC).as_posix()


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
