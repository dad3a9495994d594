"""What is known of Python's and JavaScript's packages, and the dependencies that a manifest declares."""

import posixpath
import re
import sys
from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import MalformedError, from_json, from_toml, table

_IN_OTHER_PYTHONS = """aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt distutils imghdr
    imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib test uu xdrlib"""
_FROM_PYTHONS_TOOLS = "__main__ _typeshed pip pkg_resources pytest setuptools typing_extensions"
_IN_NODE = """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
    domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
    stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib"""
_IN_OTHER_RUNTIMES = "bun k6 meteor vscode"

PYTHON_BUILT_IN = sys.stdlib_module_names | {*_IN_OTHER_PYTHONS.split(), *_FROM_PYTHONS_TOOLS.split()}
NODE_BUILT_IN = frozenset((*_IN_NODE.split(), *_IN_OTHER_RUNTIMES.split()))
PYTHON_PROVIDES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "biopython": "bio",
    "boto3": "botocore",
    "celery": "kombu billiard",
    "django": "asgiref sqlparse",
    "djangorestframework": "rest_framework",
    "djangorestframework_simplejwt": "rest_framework_simplejwt",
    "dnspython": "dns",
    "fastapi": "starlette pydantic pydantic_core anyio",
    "flask": "werkzeug jinja2 click itsdangerous markupsafe",
    "flask_sqlalchemy": "sqlalchemy",
    "grpcio_tools": "grpc_tools grpc google",
    "httpx": "anyio httpcore certifi",
    "ipython": "traitlets",
    "jinja2": "markupsafe",
    "matplotlib": "mpl_toolkits pylab numpy",
    "mysqlclient": "mysqldb",
    "opencv_contrib_python": "cv2",
    "opencv_python": "cv2 numpy",
    "opencv_python_headless": "cv2 numpy",
    "pandas": "numpy dateutil",
    "pillow": "pil",
    "protobuf": "google",
    "pycryptodome": "crypto",
    "pydantic": "pydantic_core annotated_types",
    "pygobject": "gi",
    "pymongo": "bson gridfs",
    "pymupdf": "fitz",
    "pyobjc": "appkit foundation quartz",
    "pytest": "_pytest pluggy py",
    "pywin32": "win32api win32com win32con win32file win32gui pythoncom pywintypes",
    "requests": "urllib3 certifi",
    "scikit_image": "skimage",
    "scikit_learn": "sklearn numpy scipy joblib",
    "scipy": "numpy",
    "sqlmodel": "sqlalchemy pydantic",
    "typer": "click rich",
}
"""The modules that come with a distribution, and that its name does not suggest: its own, and those it is built on."""
NODE_PROVIDES = {
    "@docusaurus/core": "@docusaurus/ @theme/ @theme-original/ @site/ @generated/",
    "@prisma/client": ".prisma/",
    "expo": "@expo/",
    "jest": "@jest/",
    "next": "server-only client-only styled-jsx",
    "nuxt": "vue vue-router h3 nitropack ofetch @nuxt/",
    "vitepress": "vue",
}
"""The imports that a framework serves. One that ends in `/` is a whole scope."""

_PYTHON_MANIFEST = (
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|environment[\w.-]*\.ya?ml|pixi\.toml"
    r"|[^/]*requirements[^/]*\.(?:txt|in)|requirements/.*\.(?:txt|in))$"
)
_PYTHON_LOCK = r"(?:^|/)(?:(?:uv|poetry|pdm|Pipfile)\.lock|pylock[\w.]*\.toml|tox\.ini|noxfile\.py)$"
_NAME = r"[A-Za-z0-9][\w.-]*"
_SCRIPT_BLOCK = r"(?ms)^# /// script$(.*?)^# ///$"


def is_python_manifest(path: str) -> bool:
    return re.search(_PYTHON_MANIFEST, path) is not None


def lists_python_packages(path: str) -> bool:
    return is_python_manifest(path) or re.search(_PYTHON_LOCK, path) is not None


def python_requirements(file: SourceFile) -> set[str] | None:
    """Return the distributions that a file names, or None if it does not say what the project needs."""
    name = posixpath.basename(file.path)
    if name in ("pyproject.toml", "pixi.toml"):
        try:
            document = from_toml(file)
        except MalformedError:
            return None
        found = list(_requirements_in(document))
        is_listed = "project" in document and "dependencies" not in table(document, "project").get("dynamic", ())
        return _normalized(found) if found or is_listed else None
    if name.endswith((".txt", ".in")):
        return _normalized(re.findall(rf"(?m)(?:^[ \t]*|#egg=)({_NAME})", file.text) + _from_urls(file.text))
    if name.endswith((".lock", ".toml")):
        return _normalized(re.findall(rf'(?m)^(?:name = | {{8}})"({_NAME})"', file.text))
    if name.startswith("setup.") and not re.search(r"install_requires\s*=\s*(?:\[|\n)", file.text):
        return None
    return _normalized(re.findall(_NAME, file.text))


def script_requirements(file: SourceFile) -> set[str] | None:
    """Return what a script declares in its own header, if it has one."""
    block = re.search(_SCRIPT_BLOCK, file.text)
    return _normalized(re.findall(rf"""["']({_NAME})""", block[1])) if block else None


def _from_urls(text: str) -> list[str]:
    return re.findall(r"(?m)^(?:-e +)?(?:\w+\+\S*?|\.\S*?)/([\w-]+)(?:\.git)?(?:@\S*)?$", text)


def _requirements_in(data: object, *, is_listing: bool = False) -> Iterator[str]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from [key] if is_listing and not isinstance(value, list) else []
            yield from _requirements_in(value, is_listing=is_listing or bool(re.search("depend|requires$|^deps$", key)))
    elif isinstance(data, list):
        yield from (name for each in data for name in _requirements_in(each, is_listing=is_listing))
    elif is_listing:
        yield from re.findall(rf"^\s*({_NAME})", str(data))


def _normalized(names: list[str]) -> set[str]:
    return {re.sub(r"[-_.]+", "_", name).lower() for name in names}


def may_provide(distribution: str, module: str) -> bool:
    """Return whether a distribution may hold a top-level module, as `python-dateutil` and `PyYAML` do theirs."""
    module = module.lower()
    if module in PYTHON_PROVIDES.get(distribution, "").split():
        return True
    own, wanted = distribution.replace("_", ""), module.replace("_", "")
    if wanted in (own, own.removeprefix("py"), own.removesuffix("py"), *distribution.split("_")):
        return True
    # `psycopg2` is in `psycopg2-binary`, and `django_filters` in `django-filter`.
    return (len(wanted) > 3 and wanted in own) or (len(own) > 3 and own in wanted and len(wanted) - len(own) < 4)


def node_requirements(file: SourceFile) -> set[str] | None:
    """Return a `package.json`'s own name and all its dependencies, or None if it is malformed."""
    try:
        manifest = from_json(file)
    except MalformedError:
        return None
    kinds = (key for key in manifest if key.lower().endswith("dependencies") or key == "browser")
    return {str(manifest.get("name")), *(name for kind in kinds for name in table(manifest, kind))}


def package_of(specifier: str) -> str | None:
    """Return the npm package that an import names, or None if no package could have that name."""
    match = re.match(r"(?:@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*(?=/|$)", specifier)
    return match[0] if match and not re.search(r"[!:]", specifier) else None
