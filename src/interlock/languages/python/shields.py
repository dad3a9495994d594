"""What each shield looks for in Python."""

from interlock.languages.search.signs import (
    MARKUP,
    SQL,
    SQL_CONDITION,
    SQL_WORDS,
    Call,
    Shield,
    Sign,
    field,
    is_dealt_with,
    lacking,
    marked_print,
    node,
    only,
)

_SUBPROCESS = "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen"
_QUERIES = (
    ".execute .executemany .executescript .exec_driver_sql .exec .raw .RawSQL .query .sql .read_sql .read_sql_query"
    " .fetch .fetchrow .fetchval .fetch_all .fetch_one .scalar .scalars .execute_query .execute_sql"
    " .run_query .fetchall .fetchone ._execute ._query"
)
_VERIFY_OFF = r"^verify\s*=\s*(False|0)$"
_REQUEST = (
    "(get|post|put|patch|delete|head|options|request|send|stream|client|resource|[A-Za-z]*(Client|Session|Transport))"
)
_NOTHING = r"""None|False|0|0\.0|""|''|b""|\[\]|\{\}|\(\)|(list|dict|set|tuple)\(\)"""
_IDLE_BODY = node("block", **only(rf"pass|\.\.\.|continue|return|(return |[[:word:].]+ = )({_NOTHING})"))
_VIEW = node("decorated_definition", has=node("decorator", r"\.route\("), stopBy="end")
_BROAD = r"^except\*?\s*(:|[^:]*[ (,](Base)?Exception[ ),:])"


def _verify_off_in(callee: str, cues: str, needs: str = "") -> Sign:
    call = node("call", has=field("function", callee))
    return Sign(cues, node("keyword_argument", _VERIFY_OFF, inside={"inside": call}), needs=needs)


# A loader in a variable may well be a safe one.
_SAFE_OR_UNKNOWN_LOADER = r"(?i:(?:safe|base)_?loader(?<!unsafeloader))|,\s*(?:Loader\s*=\s*)?[a-z_]\w*[\s,]*\)$"

SHIELDS = {
    "float-money": Shield("Use `decimal.Decimal` (a `Numeric` column), or whole cents in an `int`.", ()),
    "sql-injection": Shield(
        'Bind it: `execute("… WHERE id = %s", (value,))`. Take a table or column name from a fixed list.',
        (
            Call(_QUERIES, keywords="sql query statement operation", literal=SQL, needs=SQL_WORDS),
            Call(".filter .where .having", literal=SQL_CONDITION, when=r"\btext\(", needs="sqlalchemy sqlmodel"),
            Call(".extra", keywords="where", literal=SQL_CONDITION, needs="objects"),
        ),
    ),
    "shell-injection": Shield(
        'Pass a list, with no shell: `subprocess.run(["tar", "cf", name])`. Or wrap the value in `shlex.quote`.',
        (
            Call("os.system os.popen subprocess.getoutput subprocess.getstatusoutput", keywords="command cmd"),
            Call(".create_subprocess_shell .exec_command", keywords="command cmd"),
            Call(_SUBPROCESS, keywords="args", when=r"\bshell\s*=\s*(?:True|1)\b", needs="shell"),
            Call(f"{_SUBPROCESS} .create_subprocess_exec", starts_program=True),
        ),
    ),
    "unsafe-eval": Shield(
        "Read it as data, with `json.loads`, `ast.literal_eval` or `yaml.safe_load`, or look the action up in a dict.",
        (
            Call("eval exec builtins.eval builtins.exec"),
            Call("pickle.load pickle.loads pickle.Unpickler cloudpickle.loads dill.load dill.loads"),
            Call("marshal.load marshal.loads jsonpickle.decode"),
            Call("torch.load", when=r"weights_only\s*=\s*False"),
            Call("yaml.unsafe_load yaml.unsafe_load_all", keywords="stream"),
            Call("yaml.load yaml.load_all", keywords="stream", unless=_SAFE_OR_UNKNOWN_LOADER),
        ),
    ),
    "unsafe-html": Shield(
        'Let a template escape it, or use `format_html("<b>{}</b>", value)` or `html.escape(value)`.',
        (
            Call(".mark_safe .Markup .SafeString .render_template_string"),
            Call(".HttpResponse .HTMLResponse .make_response .Response", keywords="content", literal=MARKUP),
            Call(".format_html", literal=MARKUP),
            Sign(
                "route",
                node("return_statement", has={"pattern": "$VALUE", "nthChild": 1}, inside=_VIEW),
                "the response",
                needs="flask bottle app",
                literal=MARKUP,
            ),
        ),
    ),
    "tls-off": Shield(
        'Keep the check, and trust the private authority: `verify="ca.pem"` or `create_default_context(cafile=…)`.',
        (
            _verify_off_in(rf"(^|\.){_REQUEST}$", "verify", needs="requests httpx boto3 hvac niquests url https URL"),
            _verify_off_in(rf"(?i)(session|client|http)\.{_REQUEST}$", "verify"),
            Sign(
                "verify check_hostname verify_mode",
                node(
                    "assignment",
                    r"(?i)(session|client|http)\.verify\s*=\s*False$|\.check_hostname\s*=\s*False$|\.verify_mode\s*=.*CERT_NONE$",
                ),
            ),
            Sign(
                "verify_ssl ssl_verify verify_certs validate_certs cert_reqs ssl_cert_reqs tlsAllowInvalidCertificates",
                node(
                    "keyword_argument",
                    r"^(verify_ssl|ssl_verify|(verify|validate)_certs)\s*=\s*False$|^(ssl_)?cert_reqs\s*=.*(CERT_NONE.?|None)$"
                    r"|^tlsAllowInvalidCertificates\s*=\s*True$",
                ),
            ),
            Sign("verify", node("assignment", r"^[^=]*\.verify\s*=\s*False$"), needs="requests"),
            Sign("ssl", node("keyword_argument", r"^ssl\s*=\s*False$"), needs="aiohttp"),
            Sign("_create_unverified_context", node("attribute", r"\._create_unverified_context$")),
        ),
    ),
    "swallowed-error": Shield(
        "Catch only the exception that you expect, or log this one and raise it again.",
        (
            Sign(
                "except",
                node("except_clause", _BROAD, has=_IDLE_BODY, **lacking(is_dealt_with("except_clause", _NOTHING))),
                name="This handler for every exception",
                is_clause=True,
            ),
            Sign("suppress", node("call", r"^(contextlib\.)?suppress\((.*, )?(Base)?Exception[,)]")),
        ),
    ),
    "suppression": Shield(
        "Mend what it reports, or name the one check: `# noqa: F401`, `# type: ignore[arg-type]`.", ()
    ),
    "debug-leftover": Shield(
        "Remove it. If the output should stay, use `logging`.",
        (
            Call("breakpoint builtins.breakpoint .set_trace pudb.start IPython.embed icecream.ic debugpy.breakpoint"),
            marked_print("call", "print", "if_statement"),
        ),
    ),
}
