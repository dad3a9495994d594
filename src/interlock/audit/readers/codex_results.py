"""The envelopes in which Codex records what a tool answered."""

import json
import re

from interlock.audit.readers.reader import Record, arguments_of, text_of

OUTPUT_HEADER = re.compile(r"(?:Chunk ID|Exit code|Wall time|Script \w+).*\n(?:.+\n){0,5}?Output:\n*")
FAILURE_IN_HEADER = re.compile(r"(?:exited with code|Exit code:) -?[1-9]|Script failed")


def scripted_call(item: Record) -> tuple[str, Record, str] | None:
    """The tool, arguments and result of a call made inside an `exec` script, which only an event records."""
    match item.get("type") if str(item.get("id")).startswith("exec-") else None:
        case "McpToolCall":
            result = (item.get("error") or {}).get("message") or (item.get("result") or {}).get("content")
            return f"mcp__{item['server']}__{item['tool']}", arguments_of(item.get("arguments")), text_of(result)
        case "CommandExecution":
            return "exec_command", {"cmd": item["command"]}, text_of(item.get("aggregated_output"))
        case "FileChange":
            return "apply_patch", {"changes": item.get("changes")}, text_of(item.get("stdout"))
    return None


def reports_failure(item: Record) -> bool:
    result = item.get("result")
    if isinstance(result, dict) and ("Err" in result or result.get("Ok", result).get("isError")):
        return True
    return item.get("status") == "failed" or item.get("success") is False


def unwrap(output: object) -> tuple[str, bool]:
    """What a tool printed and whether it failed, without the envelope that Codex puts around a command."""
    if isinstance(output, dict) and "content" in output:
        return text_of(output["content"]), output.get("success") is False
    text = text_of(output)
    if header := OUTPUT_HEADER.match(text):
        return _server_text(text[header.end() :]), bool(FAILURE_IN_HEADER.search(header.group()))
    if text.startswith('{"output":') and "metadata" in (envelope := arguments_of(text)):
        return text_of(envelope["output"]), bool(envelope["metadata"].get("exit_code"))
    return _server_text(text), False


def _server_text(text: str) -> str:
    """An MCP server's parts arrive as JSON inside the string."""
    try:
        return text_of(json.loads(text)) if text.startswith(('[{"type":', '[{"text":')) else text
    except ValueError:
        return text
