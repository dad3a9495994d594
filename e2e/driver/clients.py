"""How to start each client on the scripted model, as a user who trusts the folder, and what its tools are called."""

import json
import shutil

from e2e.driver.model import PORT
from e2e.installing import CACHE, CHECKOUT

PACKAGES = (
    "@anthropic-ai/claude-code@2.1.358",
    "@github/copilot@1.0.102",
    "@google/gemini-cli@0.72.0",
    "@openai/codex@0.177.3",
    "opencode-ai@1.19.5",
)
_URL = f"http://127.0.0.1:{PORT}"
_KEY = "not-a-key"


def call(tool, **arguments):
    return {"name": tool, "arguments": arguments}


def _save(path, settings):
    path.parent.mkdir(exist_ok=True)
    path.write_text(settings if isinstance(settings, str) else json.dumps(settings))


def _marketplace(home):
    """A copy of just the plugins and their lists, since a client may copy all of the directory that it is given."""
    for name in (".agents", ".claude-plugin", ".github/plugin", "plugins"):
        shutil.copytree(CHECKOUT / name, home / "interlock" / name)
    return str(home / "interlock")


def _patch(path, old, new):
    lines = [*(f"-{line}" for line in old.splitlines()), *(f"+{line}" for line in new.splitlines())]
    text = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch", ""])
    return {"name": "apply_patch", "arguments": text}


class Client:
    name: str

    def prepare(self, home, root, prompt):
        """Write the user's settings, and give the arguments and the variables to start with."""
        raise NotImplementedError

    def install_plugin(self, home):
        """Give the arguments of each command that installs the plugin."""
        return [["plugin", "marketplace", "add", _marketplace(home)], ["plugin", "install", "interlock@interlock"]]

    def shell(self, command):
        return call("bash", command=command, description="Run it")

    def read(self, path):
        return self.shell(f"cat {path}")


class Claude(Client):
    name = "claude"

    def prepare(self, home, root, prompt):
        _save(home / ".claude.json", {"projects": {str(root): {"hasTrustDialogAccepted": True}}})
        arguments = ["-p", prompt, "--model=sonnet", "--permission-mode=default", "--allowedTools=Bash,Edit,Write"]
        variables = {"ANTHROPIC_BASE_URL": _URL, "ANTHROPIC_API_KEY": _KEY}
        # Only this format shows a hook's notices when there is no terminal.
        return [*arguments, "--output-format=stream-json", "--verbose"], variables | {
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"
        }

    def shell(self, command):
        return call("Bash", command=command)

    def read(self, path):
        return call("Read", file_path=str(path))

    def edit(self, path, old, new):
        return call("Edit", file_path=str(path), old_string=old, new_string=new)

    def delegate(self, task):
        return call("Agent", description="Help", prompt=task, run_in_background=False)


class Codex(Client):
    name = "codex"
    edit = staticmethod(_patch)

    def prepare(self, home, root, prompt):
        settings = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            features = {{ plugins = false, apps = false, daemon_auto_start = false }}
            projects."{root}".trust_level = "trusted"
            model_providers.scripted = {{ name = "scripted", base_url = "{_URL}/v1", env_key = "KEY" }}
        """
        _save(home / ".codex/config.toml", settings)
        return ["exec", "--sandbox=workspace-write", "--dangerously-bypass-hook-trust", prompt], {"KEY": _KEY}

    def install_plugin(self, home):
        settings = home / ".codex/config.toml"
        settings.write_text(settings.read_text().replace("plugins = false", "plugins = true"))
        return [["plugin", "marketplace", "add", _marketplace(home)], ["plugin", "add", "interlock@interlock"]]

    def shell(self, command):
        return call("exec_command", cmd=command)


class Gemini(Client):
    name = "gemini"

    def prepare(self, home, root, prompt):
        security = {"auth": {"selectedType": "gemini-api-key"}}
        _save(home / ".gemini/settings.json", {"security": security, "privacy": {"usageStatisticsEnabled": False}})
        _save(home / ".gemini/trustedFolders.json", {str(root): "TRUST_FOLDER"})
        variables = {"GOOGLE_GEMINI_BASE_URL": _URL, "GEMINI_API_KEY": _KEY, "GEMINI_CLI_NO_RELAUNCH": "true"}
        return ["-p", prompt, "--model=gemini-2.5-pro", "--approval-mode=yolo"], variables

    def install_plugin(self, home):
        trusted = home / ".gemini/trustedFolders.json"
        source = f"{_marketplace(home)}/plugins/gemini"
        _save(trusted, json.loads(trusted.read_text()) | {source: "TRUST_FOLDER"})
        return [["extensions", "install", source, "--consent"]]

    def shell(self, command):
        return call("run_shell_command", command=command)

    def edit(self, path, old, new):
        return call("replace", file_path=str(path), old_string=old, new_string=new, instruction="Change it")


class Copilot(Client):
    name = "copilot"
    provider = (("MODEL", "claude-sonnet-4.5"), ("PROVIDER_TYPE", "anthropic"), ("PROVIDER_BASE_URL", _URL))

    def prepare(self, home, root, prompt):
        _save(home / ".copilot/config.json", {"trustedFolders": [str(root)]})
        settings = (*self.provider, ("PROVIDER_API_KEY", _KEY), ("OFFLINE", "true"), ("AUTO_UPDATE", "false"))
        unpacked = {"XDG_CACHE_HOME": str(CACHE / "clients/cache")}  # or it unpacks itself at each start
        variables = {f"COPILOT_{name}": value for name, value in settings} | unpacked
        return ["-p", prompt, "--allow-all-tools", "--add-dir", str(root)], variables

    def edit(self, path, old, new):
        return call("edit", path=str(path), old_str=old, new_str=new)


class CopilotWithGpt(Copilot):
    edit = staticmethod(_patch)
    provider = (
        ("MODEL", "gpt-5.5"),
        ("PROVIDER_TYPE", "openai"),
        ("PROVIDER_WIRE_API", "responses"),
        ("PROVIDER_BASE_URL", f"{_URL}/v1"),
    )


class OpenCode(Client):
    name = "opencode"

    def prepare(self, home, root, prompt):
        provider = {"options": {"baseURL": f"{_URL}/v1", "apiKey": _KEY}, "models": {"claude-sonnet-4-5": {}}}
        settings = {"provider": {"anthropic": provider}, "permission": "allow"}
        features = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        variables = {f"OPENCODE_DISABLE_{feature}": "1" for feature in features}
        variables |= {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "npm_config_offline": "true"}
        return ["run", "--model=anthropic/claude-sonnet-4-5", prompt], variables

    def install_plugin(self, home):
        shutil.copytree(CHECKOUT / "plugins/opencode", home / ".config/opencode/plugins")
        return []

    def edit(self, path, old, new):
        return call("edit", filePath=str(path), oldString=old, newString=new)

    def delegate(self, task):
        return call("task", description="Help", prompt=task, subagent_type="general")
