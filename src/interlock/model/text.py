"""Decodes files as people save them, and formats text for messages."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence

# Control codes drive a terminal, bidirectional marks reorder it, and lone surrogates cannot be encoded.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def encoding_of(data: bytes) -> str:
    """Return the codec that reads these bytes: the form of Unicode that they are in, or else Latin-1."""
    encoding = json.detect_encoding(data)
    if encoding in ("utf-16", "utf-32"):  # a byte order mark settles it
        return encoding
    try:
        # The first part of a large file may end in the middle of a wide character.
        codecs.getincrementaldecoder(encoding)().decode(data, final=encoding.startswith("utf-8"))
    except UnicodeDecodeError:
        return "latin-1"
    return encoding


def decode(data: bytes) -> str:
    """Return the text of a file, with no byte order mark and with `\\n` line ends."""
    text = data.decode(encoding_of(data), "replace").removeprefix("\xef\xbb\xbf")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_chunks(chunks: Iterable[bytes]) -> Iterator[str]:
    """Yield the text of a file that comes in chunks, as `decode` gives it. The first chunk decides the encoding."""
    decoder = None
    for chunk in chunks:
        if decoder is None:
            decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding_of(chunk))("replace"), True)
            yield decoder.decode(chunk).removeprefix("\xef\xbb\xbf")
        else:
            yield decoder.decode(chunk)


def is_binary(text: str) -> bool:
    """Return whether decoded content is binary. A stray NUL in a string literal does not make source code so."""
    head = text[:8000]
    return "\0" in head and sum(character < "\t" or character == "\ufffd" for character in head) * 100 > len(head)


def printable(text: str) -> str:
    """Return text from a repository or a transcript, with whatever could drive a terminal spelled out."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda match: ascii(match.group())[1:-1], text)


def shorten(text: str, limit: int = 80) -> str:
    """Return the text as one line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def without_layout(code: str) -> str:
    """Return code less what a formatter changes: spacing, the style of quotes, trailing commas and semicolons."""
    tokens = re.findall(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""", code)
    kept = [
        f'"{token[1:-1]}"' if token[0] == "'" and len(token) > 1 else token
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
        if token != ";" and not (token == "," and following in ("", ")", "]", "}"))
    ]
    return " ".join(kept)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(names: Sequence[str], most: int = 3) -> str:
    """Return the first few names, and how many more there are."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def did_you_mean(word: str, choices: "list[str] | tuple[str, ...]") -> str:
    """Return a sentence that names the nearest choice."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, choices, n=1, cutoff=0)
    return f"Did you mean `{nearest[0]}`?" if nearest else ""
