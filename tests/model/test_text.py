import codecs

import pytest

from interlock.model.text import decode, decode_chunks, encoding_of, is_binary

TEXT = "# café\nassert total([1]) == 1\n"
SAVED = {
    **{name: TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1")},
    **{f"bare {name}": TEXT.encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")},
    "utf-16 big-endian": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "latin-1 after a utf-8 mark": codecs.BOM_UTF8 + TEXT.encode("latin-1"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_to_save_a_file_gives_the_same_text(form):
    data = SAVED[form]
    assert decode(data) == TEXT
    assert "".join(decode_chunks([data[:41], data[41:]])) == TEXT


@pytest.mark.parametrize("form", sorted(SAVED.keys() - {"utf-16 big-endian"}))
def test_a_file_can_be_written_back_in_its_own_encoding(form):
    encoding = encoding_of(SAVED[form])
    assert SAVED[form].decode(encoding).encode(encoding) == SAVED[form]


def test_latin_1_is_read_to_its_last_byte():
    assert decode("café".encode("latin-1")) == "café"


@pytest.mark.parametrize(
    "start",
    [b"\0asm\1\0\0\0", b"\0\0\0\x20ftypisom", b"\0\1\0\0\0\x0e\0\x80", b"\x89PNG\r\n\x1a\n\0\0\0\r"],
    ids=["wasm", "mp4", "ttf", "png"],
)
def test_a_binary_file_is_not_taken_for_wide_text(start):
    assert is_binary(decode(start + bytes(range(256)) * 4))
