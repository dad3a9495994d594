"""Credentials, by their shape or by the name that they are given.

Every search takes time in proportion to the text: a repeat is bounded, or ends at a character that starts no match.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from typing import Literal, NamedTuple

from interlock.model.text import shorten

MASK = "[secret]"
PRIVATE_KEY = "a private key"
Evidence = Literal["issued", "random", "weak", "example"]
"""An issuer's own format; too random to be words; possibly a password; made up, or meant to be public."""


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    evidence: Evidence
    is_bare: bool = False
    """It follows a name with no quotes, so in source code it is an expression."""


# What it is, the lower-case cues that are worth a search, and the pattern.
_ISSUED = (
    ("an AWS access key id", "akia asia", r"(?:AKIA|ASIA)[0-9A-Z]{16}(?![0-9A-Za-z])"),
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"),
    ("a GitLab token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}"),
    ("a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    ("a Slack webhook", "hooks.slack.com", r"(?<=hooks\.slack\.com/services/)\w{6,20}/\w{6,20}/\w{16,}"),
    ("a Discord webhook", "/api/webhooks/", r"(?<=/api/webhooks/)\d{17,20}/[\w-]{50,}"),
    ("a Stripe key", "k_live_ whsec_", r"(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,}"),
    ("a test-mode Stripe key", "k_test_", r"[sr]k_test_[A-Za-z0-9]{16,}"),
    ("a model provider's API key", "sk- gsk_ xai-", r"sk-[\w-]{20,}|(?:gsk_|xai-)[A-Za-z0-9]{40,}"),
    ("a Google credential", "aiza gocspx- ya29.", r"AIza[\w-]{30,}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{30,}"),
    ("a registry token", "npm_ pypi-age dckr_pat_", r"npm_[A-Za-z0-9]{32,}|(?:pypi-AgE|dckr_pat_)[\w-]{24,}"),
    ("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{30,}"),
    ("a SendGrid key", "sg.", r"SG\.[\w-]{16,32}\.[\w-]{30,}"),
    ("a Shopify token", "shpat_ shpss_ shpca_", r"shp(?:at|ss|ca)_[0-9a-f]{32}"),
    ("a DigitalOcean token", "_v1_", r"do[opr]_v1_[0-9a-f]{64}"),
    ("a Supabase key", "sb_secret_ sbp_", r"sb_secret_[\w-]{24,}|sbp_[0-9a-f]{40}"),
    ("a Vault token", "hvs.", r"hvs\.[\w-]{24,}"),
    ("an age key", "age-secret-key-", r"AGE-SECRET-KEY-1[0-9A-Z]{50,}"),
    ("a Google credential", "aq.ab8", r"AQ\.Ab8[\w-]{40,}"),
    ("an Amazon Bedrock key", "absk bedrock-api-key-", r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{100,}={0,2}"),
    ("a GitLab token", "gloas- glagent- glsoat- glcbt-", r"gl(?:oas|agent|soat|cbt)-[\w-]{20,}"),
    ("a model provider's API key", "pplx- csk- r8_ nvapi-", r"(?:pplx-|csk-|r8_)[A-Za-z0-9]{37,}|nvapi-[\w-]{60,}"),
    ("a LangSmith key", "lsv2_", r"lsv2_(?:pt|sk)_[0-9a-f]{32}_[0-9a-f]{10}"),
    ("a registry token", "rubygems_ dckr_oat_", r"rubygems_[0-9a-f]{48}|dckr_oat_[\w-]{32,}"),
    ("a Vercel token", "vcp_ vci_ vca_ vcr_ vck_", r"vc[piark]_[\w-]{56,}"),
    ("a hosting provider's token", "hrku- rnd_ fo1_", r"HRKU-[\w-]{36,}|rnd_[A-Za-z0-9]{28,}|fo1_[\w-]{43,}"),
    ("a hosting provider's token", "fm2_", r"fm2_[A-Za-z0-9+/]{100,}={0,2}"),
    ("a database host's key", "napi_ pcsk_", r"napi_[A-Za-z0-9]{64}|pcsk_[A-Za-z0-9]{5,6}_[A-Za-z0-9]{60,}"),
    ("a database host's key", "pscale_ mdb_sa_sk_", r"(?:pscale_(?:tkn|pw|oauth)|mdb_sa_sk)_[\w-]{32,}"),
    ("a Databricks token", "dapi", r"dapi[0-9a-f]{32}"),
    ("a Terraform or Pulumi token", ".atlasv1. pul-", r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,}|pul-[0-9a-f]{40}"),
    ("a Doppler token", "dp.st. dp.pt. dp.sa. dp.ct.", r"dp\.(?:st|pt|sa|ct)\.(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40,}"),
    ("a 1Password token", "ops_eyj", r"ops_eyJ[A-Za-z0-9+/]{250,}={0,2}"),
    ("a Tailscale key", "tskey-", r"tskey-[a-z]{3,10}-[\w-]{20,}"),
    ("a CI service's token", "ccipat_ bkua_", r"CCIPAT_[A-Za-z0-9]{22}_[0-9a-z]{40}|bkua_[0-9a-z]{40}"),
    ("a Sentry token", "sntryu_ sntrys_", r"sntryu_[0-9a-f]{64}|sntrys_eyJ[\w+/=]{60,}"),
    ("a Grafana token", "glsa_ glc_", r"glsa_[A-Za-z0-9]{32}_[0-9a-f]{8}|glc_[A-Za-z0-9+/]{32,}={0,2}"),
    ("a PostHog personal key", "phx_", r"phx_[\w-]{41,}"),
    ("a Linear, Notion or Figma token", "lin_api_ ntn_ figd_", r"(?:lin_api|ntn)_[A-Za-z0-9]{40,}|figd_[\w-]{38,}"),
    ("a Postman key", "pmak-", r"PMAK-[0-9a-f]{24}-[0-9a-f]{34}"),
    ("a Mapbox secret token", "sk.eyj", r"sk\.eyJ[\w-]{30,400}\.[\w-]{20,}"),
    ("a Telegram bot token", ":aa", r"(?:bot)?\d{8,12}:AA[\w-]{33}(?![\w-])"),
    ("a mail service's key", "xkeysib-", r"xkeysib-[0-9a-f]{64}-[A-Za-z0-9]{16}"),
    ("a mail service's key", "\"re_ 're_ =re_", r"re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}(?!\w)"),
    ("a payment provider's key", "pdl_live_ polar_", r"pdl_live_apikey_\w{50,}|polar_(?:oat|pat)_[\w-]{40,}"),
    ("a signed web token", "eyj", r"eyJ[\w-]{10,200}\.eyJ[\w-]{10,4000}\.[\w-]{16,}"),
)
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"  # in JSON, a line starts after the letter of `\n`
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[\s\"'`+,#*>]|\\[nr]?){0,200}+(?:[A-Za-z-]{4,12}: [^\n\\]{1,80}+|(?P<body>[A-Za-z0-9+/=]{16,}+)))*"
    r"(?:(?:[\s\"'`+,#*>]|\\[nr]?){0,200}+[A-Za-z0-9+/=\s]{0,24}(?:\\n)?-----END [A-Z0-9 ]{0,40}-----)?"
)
_IN_URL = r"://[^\s:/@\"'`]{0,100}:(?P<value>[^\s/\"'`]{3,200})@(?P<host>[\w.\[-]{0,200})"
_IN_HEADER = r"\b(?:Bearer|Basic|[Tt]oken) (?P<value>[\w.~+/=-]{16,})"
_PUBLIC_VALUE = r"pk[_.]|phc_|sb_publishable_|pubkey-|pub[0-9a-f]{32}$|0x(?:ac0974be|59c6995e|5de4111a)"
"""The last are the accounts that Hardhat and Anvil give to everyone."""
_SECRET_PART = r"(?i)secret|private|signing|admin|server|service"
_NAME_BEFORE = r"""([\w.-]{1,60})\W{1,12}(?:string>)?$"""
_PUBLIC_NAME = (
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
    r"(?i:(?:publishable|anon|(?<!_)public|search_?only|algolia_?search)[_.-]?(?:api[_.-]?)?(?:key|token))$"
)
_SENT_TO_BROWSERS = (
    r"(?:(?:NEXT|NUXT|EXPO)_PUBLIC|PUBLIC|VITE|REACT_APP|GATSBY)_(?!\w*(?:SECRET|PRIVATE|ADMIN|SERVICE))"
)
_FIREBASE_APP = r"(?i)auth_?domain|messaging_?sender_?id|google_app_id"
_LETTERS_ALONE = 20  # the length at which a value with no digit can be told from a name
_NAME_CUES = ("pass", "pwd", "secret", "token", "key", "credential")
_BEFORE_A_CUE = len("encryption_")  # the longest start of a name
_NAME = (
    r"(?:(?P<password>pass(?:word|wd|phrase)|[_.-]pass|pwd)|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|auth|account|master|app|hmac|jwt|service|admin)[_.-]?key)"
    r"(?:_(?:base|prod|production|live|staging|value))?"
)
_NAMED = (
    rf"(?i){_NAME}"
    r"(?:\\?[\"']\]?)?[ \t]{0,40}"
    r"(?:(?::[ \t]?[&\w][\w' \[\]]{0,20}| string )=|:=|=>|\|\||\?\?|[:=>]|[,(](?= ?[\"']))\s{0,40}"
    r"(?:[bru]?\\?(?P<quote>[\"'`])(?P<value>[^\s\"'`]{6,}?)\\?(?P=quote)"
    r"|(?!process\.env\.)(?P<bare>[^\s\"'`,;&<>(){}\[\]\\]{6,})(?=(?P<called>[(\[])?))"
)
_LITERAL = r"""[bru]?\\?(?P<quote>["'`])(?P<value>[^\s"'`]{6,4000}+)(?P=quote)"""
_OPERAND_END = r"""(?:[\\"'\]()!?]|\.\w{1,20}\(\)){0,8}\s{0,40}"""
_MATCHER = (
    r"(?:to|should|must|is|has)?_?(?:not)?_?(?:strict|deep)?_?"
    r"(?:be|eq|eql|ne|equal\w{0,12}|same\w{0,2}|match(?:es)?|contains?|includes?|(?:starts?|ends?)_?with)"
)
# An operator, or a matcher such as `.not.toBe(`, `.to eq `, `.Should().Be(` and `, equalTo(`.
_COMPARES = (
    rf"(?:[=!]==?|(?:,\s{{0,40}})?(?:(?:\.|->)?\w{{1,12}}(?:\(\))?[ (]?){{0,3}}?(?:\.|->)?\b(?:{_MATCHER}|is(?=\())"
    r"(?:\(| (?!`)))\s{0,40}"
)
_NAMED_OPERAND = rf"""[\w.$&*>:?\[\]("'\\)-]{{0,80}}?(?P<name>{_NAME})\b"""
_COMPARISONS = (
    rf"(?i)(?P<name>{_NAME}){_OPERAND_END}(?:{_COMPARES}|,\s{{0,40}}(?!`))(?:(?:Some|Ok)\()?{_LITERAL}",
    rf"(?i){_LITERAL}{_OPERAND_END}(?:{_COMPARES}|(?<!` )(?:not )?in ){_NAMED_OPERAND}",
    rf"(?i)(?:equals?|eq|ne|same|assert_?in|digest)!?[( ]\s{{0,40}}(?:t, )?{_LITERAL},\s{{0,40}}{_NAMED_OPERAND}",
)
_MADE_UP = (
    r"(?i)example|sample|dummy|fake|placeholder|redacted|change[_-]?(?:me|this|it)|replace|your[_-]|\byour|insert[_-]"
    r"|not[_-]?(?:a[_-]?)?real|xxxx|\*\*\*|\.\.\.|…|0{8}|(?<![a-z])(?:test|mock|todo|dev)(?![a-z])"
)
_REFERENCE = (
    r"^(?:[$%@~/.]\W?[A-Za-z_/.]+\W?$|[$%#]?[{(<\[]|\$\w+$|\$\w{1,8}\$|ENC[\[(]|EJ\[|\w+://|arn:|\.{0,2}/\w+/)|\$\{"
)
_NOBODYS_HOST = r"(?i)localhost|127\.0\.0\.1|0\.0\.0\.0|\[|[\w-]*|(?:.*\.)?(?:example(?:\.\w+)?|test|invalid|local)"
_SECRET_NAME = r"(?i)pass(?:word|wd|phrase)|(?:^|[_.-])(?:pass|pat|dsn|auth)$|_pwd$|secret|token$|credentials?$|key$"
_SHORTEST_KNOWN = 6  # a shorter value would be hidden wherever it happens to occur
_SHELL_WORD = r"""(?P<value>'[^'\n]{1,200}'|"[^"\n]{1,200}"|[^\s'"`;&|<>()]{1,400})"""
_SAME_COMMAND = r"\b[^\n;&|]{0,400}?\s"
# The cues that are worth a search, and what comes before a password on a command line.
_ON_COMMAND_LINE = (
    (
        "--",
        r"(?<![\w-])--(?:[a-z]{1,20}-){0,3}(?:pass(?:word|wd|phrase)?|token|secret|(?:api|access|secret)-?key)"
        r"(?:=|[ \t]{1,9}(?!-))",
    ),
    ("PASS PWD SECRET TOKEN KEY", r"(?:PASS(?:WORD|WD|PHRASE)?|_PWD|SECRET|TOKEN|(?:API|ACCESS|SECRET)_?KEY)=(?!=)"),
    ("login sshpass mongo", rf"\b(?:login|sshpass|mongo[a-z]{{0,8}}){_SAME_COMMAND}-p[ =]?(?!-)"),
    ("mysql mariadb", rf"\b(?:mysql|mariadb)[a-z]{{0,8}}{_SAME_COMMAND}-p"),
    ("redis-cli", rf"\bredis-cli{_SAME_COMMAND}-a[ \t]{{1,9}}"),
    ("curl", rf"""\bcurl{_SAME_COMMAND}(?:-[a-zA-Z]{{0,6}}[uU]|--(?:proxy-)?user)[ =]?['"]?[^\s:]{{0,100}}:"""),
    ("pass:", r"\s-(?:pass|passin|passout|password) pass:"),
)
_DOTENV_LINE = (
    r"""(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*?)(?:[ \t]+#.*)?$)"""
)


def mask(text: str, known: Iterable[str] = (), *, keep_lines: bool = False) -> str:
    """Return the text with all that may be a credential hidden, and each `known` value. It errs towards hiding.

    Mask before cutting: a secret that was cut short has lost its shape. With `keep_lines`, no line number changes.
    """
    for value in sorted(known, key=len, reverse=True):
        text = text.replace(value, MASK)
    kept, position = [], 0
    found = [(secret.start, secret.end) for secret in find_secrets(text)]
    for start, end in sorted([*found, *_arguments(text), *_compared(text)]):
        if start >= position:
            kept += [text[position:start], MASK]
        if keep_lines:
            kept.append("\n" * text.count("\n", max(start, position), end))
        position = max(position, end)
    return "".join(kept) + text[position:]


def secret_values(variables: Mapping[str, str]) -> set[str]:
    """Return the credentials among environment variables or settings, to give to `mask` as `known`."""
    values: set[str] = set()
    for name, value in variables.items():
        values.update(value[secret.start : secret.end] for secret in find_secrets(value))
        values.update(match["value"] for match in re.finditer(_IN_URL, value))
        if re.search(_SECRET_NAME, name) and not re.search(_REFERENCE, value):
            values.update(line.strip() for line in value.splitlines())
    return {value for value in values if len(value) >= _SHORTEST_KNOWN}


def compared_values(code: str) -> set[str]:
    """Return the credentials that code compares with a secret's name, as a test's assertion does."""
    return {code[start:end] for start, end in _compared(code)}


def parse_dotenv(text: str) -> dict[str, str]:
    """Return the variables that a `.env` file sets, with no expansion."""
    return {name: "".join(value).strip() for name, *value in re.findall(_DOTENV_LINE, text)}


def quoted(code: str, limit: int = 60) -> str:
    """Return code as a message shows it. It is masked first, since a secret that was cut short would not be known."""
    return f"`{shorten(mask(code), limit)}`"


def may_hold_secrets(text: str) -> bool:
    """Return whether a search is worth making. Every secret has a digit, or is long."""
    if not any(len(run) >= (6 if _has_digit(run) else _LETTERS_ALONE) for run in text.split()):
        return False
    lowered = text.lower()
    cues = (*_NAME_CUES, "://", "bearer ", "authorization", *(cue for _, cues, _ in _ISSUED for cue in cues.split()))
    return any(cue in lowered for cue in cues)


def find_secrets(text: str) -> list[Secret]:
    """Find the secrets in a text, in order and with no overlaps."""
    lowered = text.lower()
    candidates = [*_issued(text, lowered), *_private_keys(text), *_in_requests(text), *_named(text)]
    found: list[Secret] = []
    for secret in sorted(candidates, key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(secret.end, found[-1].end))
        else:
            found.append(secret)
    return found


def _issued(text: str, lowered: str) -> Iterator[Secret]:
    for kind, cues, pattern in _ISSUED:
        if any(cue in lowered for cue in cues.split()):
            for match in re.finditer(f"{_WORD_START}(?:{pattern})", text):
                if not re.fullmatch(r"[a-z]+(?:[-_][a-z]{1,12}\d?){2,}", match[0]):  # `sk-circle-fade-in-and-out`
                    is_public = match[0].startswith("AIza") and _is_for_browsers(text, match.start())
                    yield Secret(kind, *match.span(), "example" if is_public else _evidence_of_issued(match[0]))


def _name_before(text: str, start: int) -> str:
    """Return the name that the value at this place is given, if any."""
    name = re.search(_NAME_BEFORE, re.sub(r"</key>\s*", "", text[max(0, start - 100) : start]))
    return name[1] if name else ""


def _same_object(text: str, start: int) -> str:
    """Return the nearby text between the brackets around a place."""
    before, after = text[max(0, start - 600) : start], text[start : start + 600]
    return re.split(r"[{}()]", before)[-1] + re.split(r"[{}()]", after)[0]


def _is_for_browsers(text: str, start: int) -> bool:
    """Return whether a Google key is that of a Firebase app or an embedded map. Every visitor is served those."""
    name = _name_before(text, start)
    if name == "current_key":  # in google-services.json
        return "mobilesdk_app_id" in text[max(0, start - 4000) : start]
    if re.fullmatch(r"(?i)api_?key", name):
        settings = _same_object(text, start)
        is_firebase = "projectId" in settings and "firebase" in text[max(0, start - 4000) : start].lower()
        return is_firebase or re.search(_FIREBASE_APP, settings) is not None
    if name == "key":
        return re.search(r"maps/(?:api/js|embed/v1/\w+)\?\S*$", text[max(0, start - 200) : start]) is not None
    is_firebase = "firebase" in name.lower() and not re.search(_SECRET_PART + "|gemini|genkit", name)
    return is_firebase or ("MAPS" in name and re.match(_SENT_TO_BROWSERS, name) is not None)


def _evidence_of_web_token(token: str) -> Evidence:
    """Judge a web token by its claims. Supabase's anonymous key is public, and its local keys are the same for all."""
    import binascii

    payload = token.split(".")[1].replace("-", "+").replace("_", "/").encode("ascii", "ignore")
    claims = binascii.a2b_base64(payload + (b"A==" if len(payload) % 4 == 1 else b"==")).decode(errors="replace")
    if re.search(r'"role":\s*"anon"|"iss":\s*"supabase-demo"|"sub":\s*"1234567890"', claims):
        return "example"
    return "issued" if re.search(r'"role":\s*"service_role"', claims) else "random"


def _evidence_of_issued(token: str) -> Evidence:
    if "_test_" in token[:8]:
        return "weak" if _is_random(token[8:]) else "example"
    is_words = re.search(r"[A-Za-z0-9]{12}", token) is None
    if re.search(_MADE_UP, token) and (is_words or re.search(r"(?i)example|x{6}|0{8}", token) or not _is_random(token)):
        return "example"
    if len(set(token[-16:])) < 5 or (is_words and not _is_random(token)):
        return "example"
    return _evidence_of_web_token(token) if token.startswith("eyJ") else "issued"


def _private_keys(text: str) -> Iterator[Secret]:
    for match in re.finditer(_KEY_BLOCK, text) if "PRIVATE KEY" in text else ():
        if match["body"]:  # code that reads keys holds the first line alone
            yield Secret(PRIVATE_KEY, *match.span(), "issued" if len(set(match[0])) > 30 else "example")


def _in_requests(text: str) -> Iterator[Secret]:
    for match in re.finditer(_IN_URL, text) if "://" in text and "@" in text else ():
        if not re.search(_REFERENCE, password := match["value"]):
            evidence = _evidence_of_password(re.sub(r"%[0-9A-F]{2}", "!", password))
            if re.fullmatch(_NOBODYS_HOST, match["host"]) and not (evidence == "random" and len(password) >= 12):
                evidence = "example"
            yield Secret("a password in a URL", *match.span("value"), evidence)
    for match in re.finditer(_IN_HEADER, text) if "Bearer " in text or "uthorization" in text else ():
        if _is_random(match["value"]):
            yield Secret("an authorization header", *match.span("value"), _evidence_of_key(match["value"]))


def _named_values(text: str) -> Iterator[re.Match[str]]:
    """Yield the matches of `_NAMED`. Trying it only near a cue is several times faster than a search."""
    lowered, end = text.encode("ascii", "replace").lower().decode(), 0  # with every offset as it was
    cues = sorted(found.start() for cue in _NAME_CUES if cue in lowered for found in re.finditer(cue, lowered))
    for cue in cues:
        starts = range(max(end, cue - _BEFORE_A_CUE), cue + 1)
        match = next(filter(None, map(re.compile(_NAMED).match, repeat(text), starts)), None)
        end = match.end() if match else max(end, cue + 1)
        if match:
            yield match


def _named(text: str) -> Iterator[Secret]:
    for match in _named_values(text):
        group = "bare" if match["bare"] else "value"
        value = match[group]
        is_a_name = match["called"] or (group == "bare" and not _has_digit(value) and not _is_random(value))
        if is_a_name or re.search(_REFERENCE, value) or re.fullmatch(r"#[0-9a-fA-F]{6}", value):  # the last, a colour
            continue
        if match["password"] or (match[0].lower().startswith("secret") and _has_digit(value)):
            kind = "a password" if match["password"] else "a secret"
            yield Secret(kind, *match.span(group), _evidence_of_password(value), group == "bare")
        elif len(value) >= 16 and (_has_digit(value) or _is_random(value)):
            evidence = _evidence_of_key(value)
            evidence = _evidence_by_name(text, match.start(group)) if evidence == "random" else evidence
            yield Secret("a key or token", *match.span(group), evidence, group == "bare")


def _evidence_by_name(text: str, start: int) -> Evidence:
    """Judge a random key by its name. One that a bundler sends to browsers is public, though perhaps by mistake."""
    name = _name_before(text, start)
    is_for_search = name == "apiKey" and re.search(r"(?s)appId\b.*indexName\b", _same_object(text, start))
    is_on_a_chain = text.startswith("0x", start) and not re.search(_SECRET_PART, name)  # the address of a "token"
    if is_for_search or is_on_a_chain or re.search(_PUBLIC_NAME, name):
        return "example"
    return "weak" if re.match(_SENT_TO_BROWSERS, name) else "random"


def _arguments(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each password that a command is given. Its place tells what it is, whatever its shape."""
    for cues, lead in _ON_COMMAND_LINE:
        if any(cue in text for cue in cues.split()):
            for match in re.finditer(lead + _SHELL_WORD, text):
                quote = int(match["value"][0] in "\"'")
                start, end = match.start("value") + quote, match.end("value") - quote
                if not re.match(r"\$[A-Z_({]|\$$|\{", text[start:end]):  # a variable names the secret, and is not it
                    yield start, end


def _compared(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each string that is compared with a secret's name, and would be a secret if assigned to it."""
    lowered = text.lower()
    if any(cue in lowered for cue in _NAME_CUES) and any(quote in text for quote in "\"'`"):
        for match in (match for pattern in _COMPARISONS for match in re.finditer(pattern, text)):
            if any(_named(f'{match["name"]}="{match["value"]}"')):
                yield match.start("value"), match.end("value") - match["value"].endswith("\\")  # in JSON


def _evidence_of_key(value: str) -> Evidence:
    is_public = re.match(_PUBLIC_VALUE, value)
    return "random" if _is_random(value) and not is_public and not re.search(_MADE_UP, value) else "example"


def _evidence_of_password(value: str) -> Evidence:
    if re.search(_MADE_UP, value) or re.fullmatch(r"(?i)(?:my)?_?(?:pass(?:word)?|secret)\W?\d*\W?", value):
        return "example"
    if not value.isascii() or re.search(r"\\[dws]|\(\?|\]\{|\][+*]", value):  # a translation, or a pattern
        return "example"
    classes = sum(bool(re.search(members, value)) for members in ("[a-z]", "[A-Z]", r"\d", r"[^\w./:-]"))
    if _is_random(value) or (_has_digit(value) and len(value) >= 8 and classes >= 3):
        return "random"
    is_a_name = len(re.findall(r"[-_./:]", value)) > 1  # of a stored secret, or of a version
    return "weak" if _has_digit(value) and classes >= 2 and not is_a_name else "example"


def _is_random(value: str) -> bool:
    """Return whether a value looks random: its kind of character changes every two or three places, unlike a name's."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    length = sum(map(len, runs))
    shortest, longest_run = (12, 3.3) if _has_digit(value) else (_LETTERS_ALONE, 2.6)
    return length >= shortest and len(set(value)) >= 8 and length < len(runs) * longest_run


def _has_digit(value: str) -> bool:
    return not set(value).isdisjoint("0123456789")
