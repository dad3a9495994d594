"""Writes the CI job for GitHub or GitLab, with the policy's consumers checked out beside the repository."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from glob import glob
from typing import Any, NamedTuple

import yaml

from interlock.git.repository import Repository
from interlock.install.checks import commands_of
from interlock.install.plan import Plan
from interlock.install.source import PLACEHOLDER_URL, GitRemote, install_url, remote_of
from interlock.model.errors import InterlockError
from interlock.policy.settings import POLICY_FILE, Policy

CI_FILES = {"github": ".github/workflows/interlock.yml", "gitlab": ".gitlab-ci.yml"}
_HEADING = "# Judges each change by the interlock policy of the branch that it is to join.\n"
_TOKEN = "INTERLOCK_CONSUMERS_TOKEN"


class _Installer(NamedTuple):
    """How the dependencies of one kind of project are installed."""

    marks: str
    """The files that show it, with spaces between them."""
    language: str
    command: str


# For each language, the first that fits. The gates find a `.venv` that is on the PATH.
_INSTALLERS = (
    _Installer("uv.lock", "python", "pip install uv && uv sync --locked"),
    _Installer("poetry.lock", "python", "pip install poetry && POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"),
    _Installer(
        "requirements-dev.txt", "python", "python -m venv .venv && .venv/bin/pip install -r requirements-dev.txt"
    ),
    _Installer("requirements.txt", "python", "python -m venv .venv && .venv/bin/pip install -r requirements.txt"),
    _Installer("pyproject.toml setup.py", "python", "python -m venv .venv && .venv/bin/pip install -e ."),
    _Installer("pnpm-lock.yaml", "node", "corepack enable && pnpm install --frozen-lockfile"),
    _Installer("yarn.lock", "node", "corepack enable && yarn install"),
    _Installer("bun.lock bun.lockb", "node", "npm install -g bun && bun install --frozen-lockfile"),
    _Installer("package-lock.json", "node", "npm ci"),
    _Installer("package.json", "node", "npm install"),
    _Installer("Gemfile", "ruby", "bundle install"),
    _Installer("composer.json", "php", "composer install"),
)


class _ConsumerClone(NamedTuple):
    path: str
    """From the repository's root."""
    remote: GitRemote | None
    """None if it is not checked out here. It is then taken to lie beside this repository on the server too."""


def write_job(plan: Plan, service: str, policy: Policy) -> None:
    """Plan the job, unless there is one. The notes say what is left for a person to do."""
    name = CI_FILES[service]
    text = plan.read(plan.path(name)) or ""
    if text.strip() if service == "github" else re.search(r"(?m)^interlock:", text):
        plan.notes.append(f"{name} has the job already, and is left as it is. Remove the job to have it written anew.")
    else:
        url, clones = install_url(), list(_consumers(plan, policy))
        installers = _installers(plan) if commands_of(policy) else []
        if service == "github":
            job = _github_workflow(plan.repository, url, clones, installers)
        else:
            job = {"interlock": _gitlab_job(plan.repository, url, clones, installers, _gitlab_stage(text))}
        written = yaml.dump(job, Dumper=_Dumper, sort_keys=False, width=1000).replace("\n'on':", "\non:")
        plan.write(plan.path(name), (f"{text.rstrip()}\n\n" if text.strip() else "") + _HEADING + written)
        plan.notes += _notes(service, url, clones, has_commands=bool(commands_of(policy)))
    guarded = (POLICY_FILE, ".interlock/", ".github/" if service == "github" else name, "CODEOWNERS")
    plan.notes += [
        "Add these lines to CODEOWNERS, with your own team:",
        *(f"  /{each} @OWNER/TEAM" for each in guarded),
    ]


class _Dumper(yaml.SafeDumper):
    """Indents a list under its key, as people do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _notes(service: str, url: str, clones: list[_ConsumerClone], *, has_commands: bool) -> Iterator[str]:
    name = CI_FILES[service]
    if url == PLACEHOLDER_URL:
        yield f"interlock was not installed from a git URL. In {name}, replace {url} with yours."
    if has_commands:
        yield f"The job runs the policy's commands. Check that {name} installs all that they need."
    for clone in (clone for clone in clones if clone.remote is None):
        yield f"The consumer {clone.path} has no remote here, so the job looks for it beside this repository."
    if service == "github":
        yield from (
            [f"For private consumers, set the secret {_TOKEN} to a token that can only read them."] if clones else ()
        )
        yield "Make the job `interlock` a required check."
    else:
        yield from ["Put this project on each consumer's job token allowlist."] if clones else ()
        yield 'Turn on "Pipelines must succeed". Only jobs with a rule for merge requests run in their pipelines.'


def _installers(plan: Plan) -> list[_Installer]:
    fitting = [each for each in _INSTALLERS if any(plan.path(mark).is_file() for mark in each.marks.split())]
    return [each for each in fitting if each is next(other for other in fitting if other.language == each.language)]


def _consumers(plan: Plan, policy: Policy) -> Iterator[_ConsumerClone]:
    """Yield each other repository that holds a consumer, once."""
    root, seen = os.path.realpath(plan.repository.root), set()
    for entry in policy.consumers:
        pattern = posixpath.normpath(entry["path"])
        is_glob = any(wildcard in pattern for wildcard in "*?[")
        paths = sorted(glob(pattern, root_dir=root)) if is_glob else [pattern]
        if not paths or pattern.startswith(("/", "~")) or "$" in pattern:
            plan.notes.append(f"The job does not check out the consumer {pattern}: add a step that does.")
            continue
        for path in paths:
            checkout = (
                Repository.containing(os.path.join(root, path)) if os.path.isdir(os.path.join(root, path)) else None
            )
            if checkout and f"{root}/".startswith(f"{checkout.root}/"):
                continue  # it is part of this repository, or a plain directory of one around it
            path = os.path.relpath(checkout.root, root).replace(os.sep, "/") if checkout else path
            remote = remote_of(checkout) if checkout else None
            if path not in seen and (remote or not (entry.get("optional") or (is_glob and not checkout))):
                seen.add(path)
                yield _ConsumerClone(path, remote)


def _github_workflow(
    repository: Repository, url: str, clones: list[_ConsumerClone], installers: list[_Installer]
) -> dict[str, Any]:
    # A checkout cannot leave the workspace, so the repository goes as deep into it as its consumers' paths climb.
    depth = max((clone.path.split("/").count("..") for clone in clones), default=0)
    names = [re.sub(r"[^\w.-]", "_", name) for name in os.path.realpath(repository.root).split(os.sep)]
    home = "/".join(names[len(names) - depth :])
    own = remote_of(repository)
    options = {"fetch-depth": 0, "persist-credentials": False, **({"path": home} if home else {})}
    steps: list[dict[str, Any]] = [{"uses": "actions/checkout@v4", "with": options}]
    steps += [_github_checkout(clone, home, own.host if own else "github.com") for clone in clones]
    steps.append({"uses": "actions/setup-python@v5", "with": {"python-version": "3.13"}})
    # -I, so that no file of the change under judgement is imported as a module.
    install = (
        f'python -I -m venv "$RUNNER_TEMP/interlock" && "$RUNNER_TEMP/interlock/bin/pip" install {shlex.quote(url)}'
    )
    steps.append({"name": "Install interlock", "run": install})
    revisions = {
        "BASE": "${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref) }}",
        "HEAD": "${{ github.event.pull_request.head.sha || github.sha }}",
    }
    check = '"$RUNNER_TEMP"/interlock/bin/interlock check --base "$BASE" --head "$HEAD"'
    if installers:  # they run the change's code, which can rewrite interlock. A pass is reported once, by the last step
        first = f"{check} > /dev/null || {check} --format github"
        steps.append({"name": "Judge the change before its code runs", "env": dict(revisions), "run": first})
    for installer in installers:
        if installer.language == "ruby":
            steps.append({"uses": "ruby/setup-ruby@v1", "with": {"working-directory": home or "."}})
        on_path = ' && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"' if installer.language == "python" else ""
        steps.append({"name": f"Install the project ({installer.language})", "run": installer.command + on_path})
    steps.append({"name": "Judge the change", "env": revisions, "run": f"{check} --run --format github"})
    defaults = {"defaults": {"run": {"working-directory": home}}} if home else {}
    return {
        "name": "interlock",
        "on": ["pull_request", "merge_group"],
        "permissions": {"contents": "read"},
        "jobs": {"interlock": {"runs-on": "ubuntu-latest", **defaults, "steps": steps}},
    }


def _github_checkout(clone: _ConsumerClone, home: str, host: str) -> dict[str, Any]:
    if clone.remote and clone.remote.host != host:
        return {"run": _clone_command(shlex.quote(clone.remote.url), clone)}
    beside = "${{ github.repository_owner }}/" + posixpath.basename(clone.path)
    options = {
        "repository": clone.remote.name if clone.remote else beside,
        "path": posixpath.normpath(posixpath.join(home, clone.path)),
        "token": f"${{{{ secrets.{_TOKEN} || github.token }}}}",
        "persist-credentials": False,
    }
    return {"uses": "actions/checkout@v4", "with": options}


def _clone_command(url: str, clone: _ConsumerClone) -> str:
    return f"git clone --depth 1 -- {url} {shlex.quote(clone.path)}"


def _gitlab_stage(text: str) -> str:
    """Return a stage that the pipeline has."""
    try:
        documents = [each for each in yaml.load_all(text, yaml.BaseLoader) if isinstance(each, dict)]
    except yaml.YAMLError as error:
        raise InterlockError(f"{CI_FILES['gitlab']} is not valid YAML", "Mend it, then run this again.") from error
    stages = [stage for each in documents for stage in each.get("stages", ()) if stage not in (".pre", ".post")]
    return "test" if not stages or "test" in stages else str(stages[0])


def _gitlab_job(
    repository: Repository, url: str, clones: list[_ConsumerClone], installers: list[_Installer], stage: str
) -> dict[str, Any]:
    own = remote_of(repository)
    setup = [
        f"python -I -m venv /opt/interlock && /opt/interlock/bin/pip install {shlex.quote(url)}",
        "ln -s /opt/interlock/bin/interlock /usr/local/bin/",
    ]
    for clone in clones:
        setup += _gitlab_clone(clone, own.host if own else "gitlab.com")
    check = "interlock check --base refs/remotes/target --head HEAD"
    script = ['git fetch origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/target"']
    script += [check] if installers else []  # they run the change's code, which can rewrite interlock
    packages = {"node": "npm && npm install -g corepack", "ruby": "ruby-full bundler", "php": "composer"}
    for installer in installers:
        if installer.language in packages:
            script.append(f"apt-get update && apt-get install -y {packages[installer.language]}")
        script.append(installer.command + (" && . .venv/bin/activate" if installer.language == "python" else ""))
    return {
        "stage": stage,
        "image": "python:3.13",
        "needs": [],
        "rules": [{"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}],
        "variables": {"GIT_DEPTH": "0"},
        "before_script": setup,
        "script": [*script, f"{check} --run"],
    }


def _gitlab_clone(clone: _ConsumerClone, host: str) -> list[str]:
    """Return the commands that clone a consumer. A runner may keep an earlier job's clone, so that is moved away."""
    path = shlex.quote(clone.path)
    make_room = f'if [ -e {path} ]; then mv -- {path} "$(mktemp -d)"; fi'
    if clone.remote and clone.remote.host != host:
        return [make_room, _clone_command(shlex.quote(clone.remote.url), clone)]
    beside = '"$CI_PROJECT_NAMESPACE"/' + shlex.quote(posixpath.basename(clone.path))
    name = shlex.quote(clone.remote.name) if clone.remote else beside
    server = '"$CI_SERVER_PROTOCOL://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_HOST:$CI_SERVER_PORT"'
    return [make_room, _clone_command(f"{server}/{name}.git", clone), f"git -C {path} remote remove origin"]
