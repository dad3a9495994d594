"""What each shield looks for in JavaScript and TypeScript."""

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
    is_dealt_with,
    lacking,
    marked_print,
    node,
    only,
)

_SPAWNS = "child_process.spawn child_process.spawnSync child_process.execFile child_process.execFileSync .execa"
_WITH_SHELL = r"""\bshell["']?\s*:\s*(?:true|["'])"""
_QUERIES = ".query .execute .exec .raw .unsafe .prepare .queryRawUnsafe .executeRawUnsafe .executeSql .runQuery"
_DRIVER_METHODS = ".get .all .run .each .any .one .oneOrNone .many .none"
_NOTHING = r"""null|undefined|void 0|false|0|""|''|\[\]|\(?\{\s*\}\)?|new (Map|Set)\(\)"""
_IDLE = only(rf"return|return ({_NOTHING})|[[:word:].]+ = (\[\]|\{{\}})")
_ONLY_PARSES = (
    r"^\{\s*(//.*\s*)*(return |[[:word:]]+ = )?(JSON\.parse|new URL|new RegExp|BigInt)\([^()]*\)[^;(){}]*;?\s*\}$"
)
# With no typed `catch`, this is how one asks whether text parses.
_ASKS_IF_IT_PARSES = {"regex": "return( null| undefined| false|;)", "follows": {"regex": _ONLY_PARSES}}
_IS_HANDLED = {"any": [_ASKS_IF_IT_PARSES, is_dealt_with("catch_clause", _NOTHING)]}


def _assigned_to(target: str) -> dict[str, object]:
    parts = having(field("left", target), field("right", pattern="$VALUE"))
    return node("assignment_expression augmented_assignment_expression", all=parts)


SHIELDS = {
    "float-money": Shield("Keep whole cents in an integer or a `bigint`, or use `Decimal` from decimal.js.", ()),
    "sql-injection": Shield(
        'Bind it: `query("… WHERE id = $1", [value])`. Take a table or column name from a fixed list.',
        (
            Call(_QUERIES, literal=SQL, needs=SQL_WORDS),
            Call(_DRIVER_METHODS, literal=SQL, needs="SELECT INSERT UPDATE DELETE DROP select insert sqlite sqlite3"),
            Call(".whereRaw .andWhereRaw .orWhereRaw .havingRaw .joinRaw .orderByRaw sql.raw Prisma.raw"),
            Call(".where .andWhere .orWhere .having .literal", literal=SQL_CONDITION),
        ),
    ),
    "shell-injection": Shield(
        'Pass a list, with no shell: `execFile("git", ["checkout", branch])`.',
        (
            Call("child_process.exec child_process.execSync shelljs.exec"),
            Call(_SPAWNS, when=_WITH_SHELL, needs="shell"),
            Call(_SPAWNS, argument=1, when=rf"(?s),\s*[\[\w].*,\s*\{{.*{_WITH_SHELL}", needs="shell"),
            Call(_SPAWNS, starts_program=True),
        ),
    ),
    "unsafe-eval": Shield(
        "Read it as data with `JSON.parse`, or look the action up in a table of functions.",
        (
            Call("eval window.eval globalThis.eval global.eval"),
            *(Call("Function", argument=place) for place in range(4)),
            Call("vm.runInNewContext vm.runInThisContext vm.runInContext vm.compileFunction vm.Script"),
            Call(
                "setTimeout setInterval window.setTimeout window.setInterval",
                literal=r"\(",
                when=r"""^[\w.]+\(\s*["'`]""",
            ),
        ),
    ),
    "unsafe-html": Shield(
        "Set `textContent`, or render it as a child. If it must be markup, pass it through `DOMPurify.sanitize`.",
        (
            Sign(
                "innerHTML outerHTML srcdoc", _assigned_to(r"[.\[].?(innerHTML|outerHTML|srcdoc).?\]?$"), "`innerHTML`"
            ),
            Sign(
                "__html",
                node("pair", all=having(field("key", "^.?__html.?$"), field("value", pattern="$VALUE"))),
                "`dangerouslySetInnerHTML`",
            ),
            Call(".insertAdjacentHTML", argument=1),
            Call("document.write document.writeln"),
            Call(".bypassSecurityTrustHtml .unsafeHTML .createContextualFragment .setHTMLUnsafe"),
            Call(".html", when=r"^(?:\$|jQuery)"),
            Call(".append .prepend", when=r"^(?:\$|jQuery)", literal=MARKUP),
            Call("res.send res.write res.end response.send response.write response.end reply.send", literal=MARKUP),
        ),
    ),
    "tls-off": Shield(
        "Keep the check, and trust the private authority: the `ca` option, or `NODE_EXTRA_CA_CERTS`.",
        (
            Sign(
                "rejectUnauthorized strictSSL NODE_TLS_REJECT_UNAUTHORIZED checkServerIdentity",
                node(
                    "pair assignment_expression",
                    r"""^[^=:{]*((rejectUnauthorized|strictSSL)["'\]]*\s*[:=]\s*false"""
                    r"""|NODE_TLS_REJECT_UNAUTHORIZED["'\]]*\s*[:=]\s*["'`]?0["'`]?"""
                    r"|checkServerIdentity\s*[:=]\s*\([^()]*\)\s*=>\s*(undefined|null|\{\s*\}))$",
                ),
            ),
        ),
    ),
    "swallowed-error": Shield(
        "Handle the one error that you expect and throw the rest, or log this one and throw it again.",
        (
            Sign(
                "catch",
                node("catch_clause", has=field("body", **_IDLE), **lacking(_IS_HANDLED)),
                name="`catch`",
                is_clause=True,
            ),
            Sign(
                "catch",
                node(
                    "arrow_function function_expression",
                    has=field("body", any=[{"regex": f"^({_NOTHING})$"}, node("statement_block", **_IDLE)]),
                    inside={"inside": node("call_expression", has=field("function", r"\.catch$"))},
                    **lacking({"regex": "false$", "inside": {"inside": {"regex": "=> true"}}}),
                ),
                name="`.catch`",
            ),
        ),
    ),
    "suppression": Shield(
        "Mend what it reports, or narrow it: `@ts-expect-error` with a reason, `eslint-disable-next-line rule-name`.",
        (),
    ),
    "debug-leftover": Shield(
        "Remove it. If the output should stay, use the project's logger.",
        (
            Sign("debugger", node("debugger_statement")),
            Call("page.pause cy.pause cy.debug screen.debug"),
            marked_print("call_expression", r"console\.(log|error|warn)", "if_statement"),
        ),
    ),
}
