"""What each shield looks for in Go."""

from interlock.languages.search.signs import (
    MARKUP,
    SQL,
    SQL_CONDITION,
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

_QUERIES = ".Query .QueryRow .Exec .Prepare .Queryx .QueryRowx .MustExec .NamedExec .Raw .Select .Get"
_WITH_CONTEXT = ".QueryContext .QueryRowContext .ExecContext .PrepareContext .QueryxContext .QueryRowxContext"
_NOTHING = r'(nil|0|""|false|&?[[:word:].\[\]*]+\{\})'
_FAILED = field("condition", r"^[[:word:]]*[eE]rr != nil$")
_FUNCTION = node("function_declaration method_declaration func_literal")
_WRITES = "([sS]ave|Commit|Insert|Update|Delete)([A-Z][a-z]+)*|Exec|ExecContext|WriteFile|Unmarshal"


def _on_failure(statement: str, result: str) -> Sign:
    """`if err != nil` that only does this, in a function with such a result."""
    body = field("consequence", has=node("statement_list", **only(statement)))
    function = {**_FUNCTION, "has": field("result", result), "stopBy": _FUNCTION}
    return Sign("nil", node("if_statement", all=having(_FAILED, body), inside=function), "`if err != nil`", "err")


SHIELDS = {
    "float-money": Shield("Keep whole cents in an `int64`, or use `decimal.Decimal` from shopspring/decimal.", ()),
    "sql-injection": Shield(
        'Bind it: `db.Query("… WHERE id = $1", value)`. Take a table or column name from a fixed list.',
        (
            Call(_QUERIES, literal=SQL, needs=SQL_WORDS),
            Call(f"{_QUERIES} {_WITH_CONTEXT}", argument=1, literal=SQL, unless=r'^[\w.]+\(\s*["`]', needs=SQL_WORDS),
            Call(".SelectContext .GetContext", argument=2, literal=SQL, needs=SQL_WORDS),
            Call(".Where .Or .Having .Joins", literal=SQL_CONDITION),
        ),
    ),
    "shell-injection": Shield(
        'Start the program itself, with no shell: `exec.Command("git", "checkout", branch)`.',
        (Call("exec.Command exec.CommandContext", starts_program=True),),
    ),
    "unsafe-eval": Shield(
        "Read it as data with `encoding/json`, or look the action up in a map of functions.",
        (
            Call(
                ".RunString .DoString .Eval .Run", needs="goja otto yaegi lua", when=r"(?i)^(?:vm|i|l|interp\w*|r\w*)\."
            ),
        ),
    ),
    "unsafe-html": Shield(
        "Hand the plain string to `html/template`, or wrap it in `html.EscapeString`.",
        (
            Call("template.HTML template.JS template.HTMLAttr"),
            Call("w.Write w.WriteString", literal=MARKUP, needs="ResponseWriter"),
            Call("io.WriteString", argument=1, literal=MARKUP, when=r"\(w,", needs="ResponseWriter"),
            Sign(
                "Fprintf Fprint Fprintln",
                node("call_expression", r"^fmt\.Fprint(f|ln)?\(w,", pattern="$VALUE"),
                name="the response",
                needs="ResponseWriter",
                literal=MARKUP,
            ),
        ),
    ),
    "tls-off": Shield(
        "Keep the check, and trust the private authority with `RootCAs`.",
        (
            Sign(
                "InsecureSkipVerify",
                node(
                    "keyed_element assignment_statement",
                    r"^[^:={]*InsecureSkipVerify\s*[:=]\s*true$",
                    # This is the documented way to put a check of one's own in place of the usual one.
                    **lacking({"inside": {"regex": r"Verify(Connection|PeerCertificate)\s*[:=]"}}),
                ),
            ),
        ),
    ),
    "swallowed-error": Shield(
        'Return it: `return fmt.Errorf("saving the order: %w", err)`.',
        (
            _on_failure(f"return ({_NOTHING}, )*nil", r"error\)?$"),
            _on_failure(f"return {_NOTHING}", r"^(\[\]|map\[|int|float|string)"),
            Sign(
                "nil",
                node(
                    "if_statement",
                    all=[
                        *having(_FAILED, field("consequence", **only("_ = err"))),
                        lacking({"has": field("alternative", ".")}),
                    ],
                ),
                "`if err != nil`",
                "err",
            ),
            Sign("_", node("assignment_statement", rf"^(_, )?_ = (err$|recover\(\)|([[:word:].]+\.)?({_WRITES})\()")),
            Sign("recover", node("expression_statement", r"^recover\(\)$")),
        ),
    ),
    "suppression": Shield("Mend what it reports, or name the one linter: `//nolint:errcheck // the reason`.", ()),
    "debug-leftover": Shield(
        "Remove it. If the output should stay, use `log/slog`.",
        (
            Call("runtime.Breakpoint println"),
            Call("spew.Dump spew.Printf litter.Dump pp.Println godump.Dump"),
            marked_print("call_expression", r"fmt\.Print(ln|f)?", "if_statement"),
        ),
    ),
}
