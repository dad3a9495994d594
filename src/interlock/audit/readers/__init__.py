"""One reader for each format. Only they know a client's JSON."""

from interlock.audit.readers.atif import AtifReader
from interlock.audit.readers.claude import ClaudeReader
from interlock.audit.readers.codex import CodexReader
from interlock.audit.readers.copilot import CopilotReader
from interlock.audit.readers.gemini import GeminiReader
from interlock.audit.readers.opencode import OpenCodeReader
from interlock.audit.readers.reader import Reader

READERS: tuple[type[Reader], ...] = (ClaudeReader, CodexReader, GeminiReader, CopilotReader, OpenCodeReader, AtifReader)
