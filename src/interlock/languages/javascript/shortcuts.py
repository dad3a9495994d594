"""How JavaScript and TypeScript code can tell that it is under test, and how it chooses between answers."""

RUNNER_SIGNS = (
    r"""\benv\??(?:\.|\[["'])(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_WORKER_ID)\b(?!\s*=[^=])""",
    r"""["'](?:JEST_WORKER_ID|VITEST\w*)["']\s+in\s+process""",
    r"""\btypeof\s+(?:global\w*\.)?(?:jest|vi|jasmine|describe|it|expect)\s*[=!]==?""",
    r"""\b(?:globalThis|global|window)\)?\.(?:jest|__vitest\w*|jasmine)\b(?!\s*=[^=])""",
    r"""\b(?:stack|argv)\b.{0,60}\.(?:includes|match|indexOf)\(["'/].{0,20}(?:jest|mocha|test\b|spec\b)""",
)
MODE_SIGNS = (
    r"""\b(?:NODE_ENV|env\.MODE|npm_lifecycle_event)(?:["']\])?\s*[=!]==?\s*["']test["']""",
    r"""["']test["']\s*[=!]==?\s*\S*NODE_ENV""",
)
EXITS = r"\b(?:process|Deno)\.(?:exit|reallyExit)\(0?\)"
EQUALITY = "asymmetricMatch"
CHOICES = ("if_statement", "ternary_expression", "switch_case", "pair")
RESULT_FIRST = ()
TEST_CODE = ""
