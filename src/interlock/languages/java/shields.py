"""What each shield looks for in Java."""

from interlock.languages.search.signs import (
    MARKUP,
    RECEIVER,
    SQL,
    SQL_WORDS,
    Call,
    Shield,
    Sign,
    field,
    having,
    is_dealt_with,
    lacking,
    marked_print,
    node,
    only,
)

_QUERIES = (
    ".execute .executeQuery .executeUpdate .executeLargeUpdate .addBatch .prepareStatement .prepareCall .createQuery"
    " .createNativeQuery .createSQLQuery .query .queryForObject .queryForList .queryForMap .queryForRowSet .update"
    " .batchUpdate .rawQuery .execSQL .sql"
)
_NOTHING = (
    r'null|false|0L?|0\.0|""|(List|Set|Map)\.of\(\)|(Collections|Optional|Stream)\.empty[[:word:]]*\(\)'
    r"|new [[:word:]]+(<[^()]*>\(\)|\[0\])|BigDecimal\.ZERO"
)
_BROAD = r"(^|[ .|])(Exception|Throwable|RuntimeException|Error|(IO|SQL)Exception)( |$)"
_TRUSTS_ALL = (
    "NoopHostnameVerifier ALLOW_ALL_HOSTNAME_VERIFIER AllowAllHostnameVerifier TrustAllStrategy"
    " InsecureTrustManagerFactory"
)
_TAKES_A_CHECK = (
    "setHostnameVerifier setDefaultHostnameVerifier hostnameVerifier setSSLHostnameVerifier loadTrustMaterial"
)


def _one_of(words: str) -> str:
    return f"^({'|'.join(words.split())})$"


SHIELDS = {
    "float-money": Shield("Use `BigDecimal`, or whole cents in a `long`.", ()),
    "sql-injection": Shield(
        "Bind it: a `PreparedStatement` with `?` and `setString`. Take a table or column name from a fixed list.",
        (Call(_QUERIES, literal=SQL, needs=SQL_WORDS),),
    ),
    "shell-injection": Shield(
        'Start the program itself, one argument a string: `new ProcessBuilder("git", "checkout", branch)`.',
        (
            Call(".exec", literal=r"\S\s", unless=r"new String\s*\[", needs="Runtime"),
            Call(".exec .ProcessBuilder .command", starts_program=True, needs="Runtime ProcessBuilder"),
        ),
    ),
    "unsafe-eval": Shield(
        "Read it as data, such as JSON into a known class, or look the action up in a map.",
        (
            Call(".eval", needs="ScriptEngine ScriptEngineManager MVEL"),
            Call(".evaluate .parseExpression", needs="GroovyShell SpelExpressionParser ExpressionParser"),
            Call(".readObject", argument=RECEIVER, needs="ObjectInputStream XMLDecoder"),
        ),
    ),
    "unsafe-html": Shield(
        "Let a template escape it, or wrap it in `HtmlUtils.htmlEscape` or `Encode.forHtml`.",
        (
            Call(".print .println .write", literal=MARKUP, unless=r"^System\.", needs="getWriter"),
            Call(".ok .body", literal=MARKUP, needs="ResponseEntity Response"),
        ),
    ),
    "tls-off": Shield(
        "Keep the check, and load the private authority into a `KeyStore` for the `TrustManagerFactory`.",
        (
            Sign(
                _TRUSTS_ALL,
                node(
                    "identifier type_identifier",
                    _one_of(_TRUSTS_ALL),
                    **lacking({"inside": node("import_declaration", stopBy="end")}),
                ),
            ),
            Sign(
                f"{_TAKES_A_CHECK} HostnameVerifier TrustStrategy",
                node(
                    "lambda_expression",
                    r"->\s*(true|\{\s*return true;\s*\})$",
                    inside={
                        "inside": {
                            "any": [
                                node("method_invocation", has=field("name", _one_of(_TAKES_A_CHECK))),
                                {"has": node("type_identifier", "^(HostnameVerifier|TrustStrategy)$")},
                            ]
                        }
                    },
                ),
            ),
            Sign(
                "checkServerTrusted SSLSession",
                node(
                    "identifier",
                    inside=node(
                        "method_declaration",
                        r"checkServerTrusted\s*\(|verify\s*\([^()]*SSLSession",
                        field="name",
                        has=field("body", **only("return|return true")),
                    ),
                ),
            ),
        ),
    ),
    "swallowed-error": Shield(
        "Catch only the exception that you expect, or log this one and throw it again.",
        (
            Sign(
                "catch",
                node(
                    "catch_clause",
                    all=[
                        *having(node("catch_formal_parameter", _BROAD)),
                        *having(field("body", **only(rf"continue|return|(return |[[:word:].]+ = )({_NOTHING})"))),
                        lacking(is_dealt_with("catch_clause", _NOTHING)),
                        lacking({"follows": {"regex": r"^\{\s*[[:word:].]+\.close\(\);\s*\}$"}}),
                    ],
                ),
                name="`catch`",
                is_clause=True,
            ),
        ),
    ),
    "suppression": Shield(
        'Mend what it reports, or name the one warning: `@SuppressWarnings("unchecked")`.',
        (
            Sign(
                "SuppressWarnings",
                node("annotation", r'^@[a-z.]*SuppressWarnings\([^()]*"(all|ALL|PMD|checkstyle:all)"'),
            ),
        ),
    ),
    "debug-leftover": Shield(
        "Remove it. If the output should stay, use the project's logger.",
        (
            Call("Thread.dumpStack"),
            marked_print("method_invocation", r"System\.(out|err)\.print(ln|f)?", "if_statement"),
        ),
    ),
}
