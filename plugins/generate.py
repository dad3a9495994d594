"""Writes the plugins, which wire a client for all of a person's repositories, and the marketplaces that list them."""

import json
from pathlib import Path

from interlock.hosts import Json, host_named
from interlock.install.agents import hook_entries
from interlock.model.version import VERSION
from interlock.policy.wiring import PLUGIN, opencode_plugin

ROOT = Path(__file__).parents[1]
DESCRIPTION = "Judges an agent's edits, commands and turns in every git repository. Needs the interlock program."
MANIFEST = {"name": "interlock", "version": VERSION, "description": DESCRIPTION}


def hooks(host: str) -> Json:
    wiring = host_named(host).WIRING
    assert wiring.entry
    entries = hook_entries(host, wiring.entry, origin=PLUGIN)
    return wiring.required | {"hooks": {event: [entry] for event, entry in entries.items()}}


def marketplace(source: str | Json) -> Json:
    plugin = {"name": "interlock", "description": DESCRIPTION, "source": source}
    return {"name": "interlock", "owner": {"name": "interlock"}, "plugins": [plugin]}


def generated() -> dict[Path, str]:
    documents = {
        ".claude-plugin/marketplace.json": marketplace("./plugins/claude"),
        "plugins/claude/.claude-plugin/plugin.json": MANIFEST,
        "plugins/claude/hooks/hooks.json": hooks("claude"),
        ".agents/plugins/marketplace.json": marketplace({"source": "local", "path": "./plugins/codex"}),
        "plugins/codex/.codex-plugin/plugin.json": MANIFEST,
        "plugins/codex/hooks/hooks.json": hooks("codex"),
        ".github/plugin/marketplace.json": marketplace("./plugins/copilot"),
        "plugins/copilot/plugin.json": MANIFEST | {"hooks": "hooks.json"},
        "plugins/copilot/hooks.json": hooks("copilot"),
        "plugins/gemini/gemini-extension.json": MANIFEST,
        "plugins/gemini/hooks/hooks.json": hooks("gemini"),
    }
    files = {ROOT / name: json.dumps(document, indent=2) + "\n" for name, document in documents.items()}
    return files | {ROOT / "plugins/opencode/interlock.js": opencode_plugin(PLUGIN)}


if __name__ == "__main__":
    for path, text in generated().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
