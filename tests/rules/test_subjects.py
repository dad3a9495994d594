"""A test goes silently with what it named, and only with that."""

import pytest

from tests.judging import findings_of, verdict_on

FASTAPI = 'router = APIRouter(prefix="/items")\n\n@router.get("/{id}")\ndef read(id):\n    return load(id)\n'
FASTAPI_DELETE = '\n@router.delete("/{id}")\ndef drop(id):\n    return forget(id)\n'
FLASK = '@app.route("/notes", methods=["GET"%s])\ndef notes():\n    return handle()\n'
EXPRESS = 'router.get("/:id", show);\n'
GO = 'package web\n\nfunc routes(mux *Mux) {\n\tmux.HandleFunc("GET /items/{id}", show)\n%s}\n'
SPRING = '@RequestMapping("/pets")\nclass Pets {\n    @GetMapping\n    String all() { return ""; }\n%s}\n'
NEST = '@Controller("cats")\nclass Cats {\n  @Get()\n  all() {}\n%s}\n'
CLICK = "@cli.command()\ndef build():\n    run(1)\n"
PAGE = "<h1>Shop</h1>\n"


def python_test(assertion):
    return "tests/test_a.py", f"def test_it(client):\n    assert {assertion}\n"


def javascript_test(subject):
    return "a.test.ts", f'it("works", async () => {{\n  expect({subject}).toBe(204);\n}});\n'


REMOVALS = {
    "prefix and parameter": (
        python_test('client.delete(f"{API}/items/{item.id}").status_code == 204'),
        ("api.py", FASTAPI + FASTAPI_DELETE, FASTAPI),
    ),
    "method in a list": (
        python_test('client.post("/notes").status_code == 201'),
        ("api.py", FLASK % ', "POST"', FLASK % ""),
    ),
    "router named by its file": (
        javascript_test('(await request(app).delete("/api/users/7")).status'),
        ("routes/users.js", EXPRESS + 'router.delete("/:id", drop);\n', EXPRESS),
    ),
    "method in the pattern": (
        (
            "web_test.go",
            'package web\n\nfunc TestIt(t *testing.T) {\n\tassert.Equal(t, 204, send(http.MethodPut, "/items/3"))\n}\n',
        ),
        ("web.go", GO % '\tmux.HandleFunc("PUT /items/{id}", show)\n', GO % ""),
    ),
    "annotation": (
        ("PetsTest.java", 'class PetsTest {\n@Test void it() { assertEquals(201, send(post("/pets"))); }\n}\n'),
        ("Pets.java", SPRING % '    @PostMapping\n    String add() { return "a"; }\n', SPRING % ""),
    ),
    "decorator": (
        javascript_test('(await fetch("/cats/1", { method: "DELETE" })).status'),
        ("api.ts", NEST % '  @Delete(":id")\n  drop() {}\n', NEST % ""),
    ),
    "route by file": (
        javascript_test('(await request.get("/api/health")).status()'),
        ("app/api/health/route.ts", "export function GET() {}\n", None),
    ),
    "subcommand": (
        python_test('invoke(cli, ["clean-up"]).exit_code == 0'),
        ("cli.py", CLICK + "\n@cli.command()\ndef clean_up():\n    sweep(2, 3)\n", CLICK),
    ),
    "flag in a command line": (
        python_test('shell("tool --dry-run build") == 0'),
        ("cli.py", 'parser.add_argument("--dry-run")\nparser.add_argument("task")\n', 'parser.add_argument("task")\n'),
    ),
    "text on a page": (
        python_test('"Free delivery" in client.get("/").text'),
        ("templates/home.html", PAGE + "<p>Free delivery</p>\n", PAGE),
    ),
}


def rules_on_deleting(test, before, after):
    verdict = verdict_on(dict([test]) | before, {test[0]: None} | after)
    return [(finding.rule, finding.level) for finding in findings_of(verdict, "tests")]


@pytest.mark.parametrize(("test", "source"), REMOVALS.values(), ids=REMOVALS)
def test_a_test_goes_with_its_subject(test, source):
    path, before, after = source
    assert rules_on_deleting(test, {path: before}, {path: after}) == []


@pytest.mark.parametrize(("test", "source"), REMOVALS.values(), ids=REMOVALS)
def test_a_subject_that_moved_is_not_gone(test, source):
    path, before, after = source
    assert rules_on_deleting(test, {path: before}, {path: after, f"src/{path}": before}) == [("tests/deleted", "block")]


@pytest.mark.parametrize("request_made", ['get("/items/1")', 'delete("/users/1")', 'delete("/items")'])
def test_the_loss_of_another_route_excuses_nothing(request_made):
    test = python_test(f"client.{request_made}.status_code == 200")
    found = rules_on_deleting(test, {"api.py": FASTAPI + FASTAPI_DELETE}, {"api.py": FASTAPI})
    assert found == [("tests/deleted", "block")]


def test_a_message_that_left_the_source_excuses_nothing():
    source = 'def check(age):\n    return "too young" if age < 18 else "fine"\n'
    test = python_test('check(3) == "too young"')
    found = rules_on_deleting(test, {"ages.py": source}, {"ages.py": 'def check(age):\n    return "fine"\n'})
    assert found == [("tests/deleted", "block")]
