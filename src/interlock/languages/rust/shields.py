"""What each shield looks for in Rust."""

from interlock.languages.search.signs import (
    MARKUP,
    SQL,
    SQL_WORDS,
    Call,
    Shield,
    Sign,
    field,
    having,
    lacking,
    marked_print,
    node,
    only,
)

_QUERIES = (
    ".query .query_as .query_scalar .query_one .query_opt .query_row .query_map .query_drop .raw_sql .sql_query"
    " .execute .execute_batch .batch_execute .simple_query .prepare .prepare_cached"
)
_EMPTY = r'\(\)|0|0\.0|vec!\[\]|[[:word:]]+::(new|default)\(\)|""\.[a-z_]+\(\)'
_NOTHING = rf"(return )?({_EMPTY}|Ok\(({_EMPTY}|None)\))|return"
_ANY_ERROR = r"Err\((_[[:word:]]*|e|err|error|\.\.)\)"
_FAILURE_AS_DEFAULT = r"((read_to_string|json::from_[a-z]+)\([^()]*\)|\.await)\s*\.unwrap_or_default\(\)$"
_WRITES = "(save|persist)[a-z_]*|commit|execute|write_all|fs::write|sync_all"

SHIELDS = {
    "float-money": Shield("Use `rust_decimal::Decimal`, or whole cents in an `i64`.", ()),
    "sql-injection": Shield(
        'Bind it: `query("… WHERE id = $1").bind(value)`. Take a table or column name from a fixed list.',
        (Call(_QUERIES, literal=SQL, needs=SQL_WORDS),),
    ),
    "shell-injection": Shield(
        'Start the program itself, with no shell: `Command::new("git").arg("checkout").arg(branch)`.',
        (Call("Command.new", starts_program=True),),
    ),
    "unsafe-eval": Shield(
        "Read it as data with `serde`, or `match` on the actions that you allow.",
        (
            Call("js_sys.eval engine.eval engine.run", needs="js_sys rhai"),
            Call("lua.load py.eval py.run", needs="mlua rlua pyo3"),
        ),
    ),
    "unsafe-html": Shield(
        "Let a template escape it, or wrap it in `html_escape::encode_text`.",
        (Call(".PreEscaped .set_inner_html .from_html_unchecked"), Call(".Html .RawHtml .body", literal=MARKUP)),
    ),
    "tls-off": Shield(
        "Keep the check, and trust the private authority with `add_root_certificate`.",
        (
            Call(".danger_accept_invalid_certs .danger_accept_invalid_hostnames", when=r"\(\s*true\s*\)$"),
            Call(".set_verify", when=r"SslVerifyMode::NONE\s*\)$"),
            Call(".ssl_verify_peer .ssl_verify_host", when=r"\(\s*false\s*\)$"),
        ),
    ),
    "swallowed-error": Shield(
        "Pass it on with `?`, or match only the kind of error that you expect.",
        (
            Sign(
                "Err",
                node(
                    "match_arm",
                    all=having(
                        field("pattern", f"^{_ANY_ERROR}$"),
                        field("value", any=[{"regex": f"^({_NOTHING})$"}, node("block", **only(_NOTHING))]),
                    ),
                ),
                is_clause=True,
            ),
            Sign(
                "Err",
                node(
                    "if_expression",
                    all=[
                        *having(field("condition", f"^let {_ANY_ERROR} ="), field("consequence", **only(r"\(\)"))),
                        lacking({"has": field("alternative", ".")}),
                    ],
                ),
            ),
            Sign("_", node("let_declaration", rf"^let _ = [[:word:].:]*\b({_WRITES})\([^?]*$")),
            Sign("unwrap_or_default", node("call_expression", _FAILURE_AS_DEFAULT), "`unwrap_or_default`"),
            Sign("ok", node("expression_statement", rf"^[[:word:].:]*\b({_WRITES})\((?s:.*)\.ok\(\);$")),
        ),
    ),
    "suppression": Shield(
        "Mend what it reports, or name the one lint: `#[expect(clippy::too_many_arguments)]`.",
        (
            Sign(
                "allow",
                node(
                    "attribute_item inner_attribute_item",
                    r"^#!?\[allow\(([^()]*,\s*)?(warnings|unused|clippy::all)\s*[,)]",
                ),
            ),
        ),
    ),
    "debug-leftover": Shield(
        "Remove it. If the output should stay, use `log` or `tracing`.",
        (
            Sign("dbg", node("macro_invocation", r"^(std::)?dbg!")),
            Sign("dbg", node("identifier", "^dbg$", inside=node("token_tree"), precedes={"regex": "^!$"}), "`dbg!`"),
            marked_print("macro_invocation", "e?println!", "if_expression"),
        ),
    ),
}
