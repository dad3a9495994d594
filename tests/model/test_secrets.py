import base64
import json
import random
import string

import pytest

from interlock.model.secrets import MASK, find_secrets, mask, parse_dotenv, secret_values

ALPHANUMERIC = string.ascii_letters + string.digits


def noise(length, alphabet=ALPHANUMERIC, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def web_token(**claims):
    parts = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in ({"alg": "HS256"}, claims)]
    return ".".join([*(part.rstrip("=") for part in parts), noise(43)])


HEX = "0123456789abcdef"
GOOGLE = "AIza" + noise(35)
ISSUED = [
    "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "ghp_" + noise(36),
    "github_pat_" + noise(22) + "_" + noise(59),
    "glpat-" + noise(20),
    "xoxb-" + noise(12, string.digits) + "-" + noise(24),
    "sk_live_" + noise(24),
    "sk-ant-api03-" + noise(90),
    "AIza" + noise(35),
    "npm_" + noise(36),
    "hf_" + noise(34),
    "SG." + noise(22) + "." + noise(43),
    *(
        prefix + noise(56)
        for prefix in ("vcp_", "pplx-", "gloas-", "AQ.Ab8", "phx_", "ntn_", "pscale_pw_", "dp.st.prd.")
    ),
    *(prefix + noise(64) for prefix in ("napi_", "nvapi-", "HRKU-", "tskey-api-", "sntrys_eyJ", "glc_", "polar_oat_")),
    *(prefix + noise(260) for prefix in ("ABSK", "fm2_", "ops_eyJ")),
    "sb_secret_" + noise(22) + "_" + noise(8),
    "lsv2_pt_" + noise(32, HEX) + "_" + noise(10, HEX),
    "rubygems_" + noise(48, HEX),
    "dapi" + noise(32, HEX),
    "pul-" + noise(40, HEX),
    "bkua_" + noise(40, HEX),
    "PMAK-" + noise(24, HEX) + "-" + noise(34, HEX),
    "xkeysib-" + noise(64, HEX) + "-" + noise(16),
    "sk.eyJ" + noise(60) + "." + noise(22),
    noise(10, string.digits) + ":AA" + noise(33),
    web_token(iss="supabase", role="service_role"),
]
KEY_BLOCK = "\n".join(
    ["-----BEGIN EC PRIVATE" + " KEY-----", noise(64), noise(64, seed=2), "Zk8=", "-----END EC PRIVATE KEY-----"]
)


@pytest.mark.parametrize("token", ISSUED, ids=lambda token: token[:4])
@pytest.mark.parametrize("around", ["{}", "use {} here", "x = '{}'", "line\\n{}\\n", "--flag={}"])
def test_an_issued_token_is_found_and_masked_anywhere(token, around):
    assert [secret.evidence for secret in find_secrets(around.format(token))] == ["issued"]
    assert mask(around.format(token)) == around.format(MASK)


@pytest.mark.parametrize(
    "around",
    [
        'API_KEY = "{}"',
        "export SERVICE_TOKEN={}",
        "client_secret: {}",
        '"password": "{}",',
        '{{\\"apiKey\\": \\"{}\\"}}',
        'const API_KEY: &str = "{}";',
        'var authToken string = "{}"',
        'os.getenv("DB_PASSWORD", "{}")',
        'process.env.JWT_SECRET || "{}"',
        'source.setPassword("{}");',
        "<password>{}</password>",
        "curl -H 'Authorization: Bearer {}'",
        "postgres://app:{}@db.internal.shop.net/orders",
        "https://shop.net/hook?token={}&page=2",
    ],
)
def test_a_random_value_is_known_by_its_place(around):
    text = around.format(noise(28))
    assert [secret.evidence for secret in find_secrets(text)] == ["random"]
    assert mask(text) == around.format(MASK)


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        (f'{{ projectId: "a", messagingSenderId: "1", apiKey: "{GOOGLE}" }}', "example"),
        (f'"mobilesdk_app_id": "a", "api_key": [{{ "current_key": "{GOOGLE}" }}]', "example"),
        (f"<key>API_KEY</key>\n\t<string>{GOOGLE}</string>\n<key>GOOGLE_APP_ID</key>", "example"),
        (f"VITE_FIREBASE_API_KEY={GOOGLE}", "example"),
        (f"FIREBASE_SERVER_KEY={GOOGLE}", "issued"),
        (f"CANON_API_KEY={noise(32)}", "random"),
        (f"republic_token={noise(32)}", "random"),
        (f"supabaseAnonKey: '{noise(32)}', anon_token: '{noise(32)}'", "example"),
        (f"PRIVATE_KEY=0x{noise(64, HEX)}", "random"),
        (f"PRIVATE_KEY=0xac0974be{noise(56, HEX)}", "example"),
        (f"token = '0x{noise(40, HEX)}'", "example"),
        (f"NEXT_PUBLIC_GOOGLE_MAPS_KEY={GOOGLE}", "example"),
        (f'<script src="https://maps.googleapis.com/maps/api/js?v=3&key={GOOGLE}">', "example"),
        (f"VITE_FIREBASE_AUTH_DOMAIN=a\nVITE_GEMINI_API_KEY={GOOGLE}", "issued"),
        (f'start({{ authDomain: "a" }}); new GoogleGenAI({{ apiKey: "{GOOGLE}" }})', "issued"),
        (f"https://generativelanguage.googleapis.com/v1/models?key={GOOGLE}", "issued"),
        (f'apiKey: "{web_token(iss="supabase", role="anon")}"', "example"),
        (f"Authorization: Bearer {web_token(iss='supabase-demo', role='service_role')}", "example"),
        (f"SUPABASE_ANON_KEY={web_token(iss='supabase', role='service_role')}", "issued"),
        (web_token(sub="7", role="authenticated"), "random"),
        (f'apiKey: "sb_publishable_{noise(31)}"', "example"),
        (f'accessToken = "pk.eyJ{noise(60)}.{noise(22)}"', "example"),
        (f"PUBLISHABLE_API_KEY={noise(32)}", "example"),
        (f"appId: 'A', apiKey: '{noise(32, HEX)}', indexName: 'docs'", "example"),
        (f"ELASTICSEARCH_API_KEY={noise(32)}", "random"),
        (f"VITE_WEATHER_API_KEY={noise(32)}", "weak"),
        (f"VITE_ADMIN_TOKEN={noise(32)}", "random"),
        (f"NEXT_PUBLIC_API_KEY=sk-proj-{noise(60)}", "issued"),
        (f'new Resend("re_{noise(8)}_{noise(24)}")', "issued"),
    ],
    ids=lambda text: text[:12],
)
def test_a_key_that_is_meant_to_be_public_is_told_from_a_private_one(text, evidence):
    assert [secret.evidence for secret in find_secrets(text)] == [evidence]


def test_all_of_a_private_key_is_masked():
    assert mask(f"before\n{KEY_BLOCK}\nafter") == f"before\n{MASK}\nafter"
    assert mask(json.dumps({"private_key": KEY_BLOCK})) == json.dumps({"private_key": MASK})


def test_a_weak_password_is_masked_too():
    assert mask("login(password='hunter2')") == f"login(password='{MASK}')"


@pytest.mark.parametrize(
    "command",
    [
        "docker login -u me --password {} registry",
        "docker login -u me -p {}",
        "deploy --db-password='{}' --force",
        'gh api --token "{}"',
        "PGPASSWORD={} psql",
        "mysql -u root -p{} shop",
        "sshpass -p {} ssh host",
        "redis-cli -h cache -a {} flushall",
        "curl -su me:{} https://shop.net",
        "openssl rsa -passin pass:{} -in key",
    ],
)
@pytest.mark.parametrize("password", ["swordfish", "Xk29fLq0Zr7vQ"])
def test_a_password_on_a_command_line_is_masked_whatever_its_shape(command, password):
    assert mask(command.format(password)) == command.format(MASK)


def test_the_values_of_a_dotenv_file_are_masked_wherever_they_turn_up():
    dotenv = "export DB_PASSWORD='plain words' \nURL=postgres://app:swordfish@db/shop # local\nHOST=localhost\nKEY=1\n"
    known = secret_values(parse_dotenv(dotenv))
    assert mask("got plain words, swordfish and 1 from localhost", known) == f"got {MASK}, {MASK} and 1 from localhost"


@pytest.mark.parametrize(
    "text",
    [
        "token = self.next_token()",
        'password = os.environ["DB_PASSWORD"]',
        "password: ${DB_PASSWORD}",
        "def login(password: SecretStr) -> Token:",
        'TOKEN = "access_token"',
        "max_tokens=100000",
        "docker login --password-stdin -u me",
        'deploy --token "$DEPLOY_TOKEN" && PGPASSWORD=$(vault read db) psql',
        "mysql -u root -p shop && docker run -p 80:80 web && mkdir -p out",
        'class="sk-circle-fade-in-and-out"',
        "the task-runner-with-a-very-long-name-2 failed",
        'if line == "-----BEGIN RSA PRIVATE' + ' KEY-----":',
        "git@host.net:team/shop.git https://host.net:8080/a@b",
        "commit " + noise(40, "0123456789abcdef"),
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "unit",
    ["eyJ", "-eyJ", "token=", "token='", "://a:", "sk-a-", "a", " ", "curl ", "-----BEGIN PRIVATE" + " KEY-----\n"],
)
def test_repetitive_text_does_not_stall_the_search(unit):
    text = "key @ " + unit * (200_000 // len(unit)) + "( " + ISSUED[0]
    assert mask(text).endswith(MASK)


@pytest.mark.parametrize(
    "around",
    [
        'assert cfg.password == "{}"',
        "assert '{}' != cfg.api_key",
        'assert cfg["password"]=="{}"',
        'assert "{}" == load()["db"]["password"]',
        'assert "{}" in cfg.token',
        'assert cfg.secret.get_secret_value() == b"{}"',
        'expect(cfg.apiKey).toBe("{}")',
        'expect(cfg["apiKey"]).not.toStrictEqual(\n  `{}`,\n)',
        'expect("{}").toEqual(cfg.apiKey)',
        "expect(cfg.token).to.equal('{}')",
        'expect(cfg.password).to eq "{}"',
        'assertThat(cfg.getPassword()).isEqualTo("{}");',
        'assertThat(cfg.getPassword(), is("{}"));',
        'assertEquals("{}", cfg.getPassword());',
        'assertTrue("{}".equals(cfg.getApiKey()));',
        'assert.Equal(t, "{}", cfg.Password)',
        'assert_eq!(cfg.token(), Some("{}"));',
        'cfg.Password.Should().Be("{}");',
        'cfg.password shouldBe "{}"',
        "$this->assertSame('{}', $cfg->password);",
        '"assert cfg.password == \\"{}\\""',
    ],
)
def test_a_value_that_is_compared_with_a_secrets_name_is_masked(around):
    assert mask(around.format(noise(24))) == around.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        'assert token.kind == "identifier" and token == "semicolon"',
        'login("username", password)',
        'assert cfg.password == "${DB_PASSWORD}"',
        'expect(passwordField.label).toBe("Password")',
        "A password in `settings.py` must be `removed`, as `settings.py` in password form is.",
    ],
)
def test_other_comparisons_are_left_alone(text):
    assert mask(text) == text


def test_masking_can_keep_line_numbers():
    text = f"before\n{KEY_BLOCK}\nafter"
    assert mask(text, keep_lines=True).split("\n") == ["before", MASK, *[""] * KEY_BLOCK.count("\n"), "after"]


def test_a_colour_is_no_password():
    assert find_secrets(":root { --fail: #c62f3a; --pass: #1a7f37; }") == []
