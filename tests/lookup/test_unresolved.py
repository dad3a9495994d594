"""In a language that is only a data file, look-ups find definitions and claim nothing about uses."""

import pytest

from interlock.lookup.callers import find_callers
from interlock.lookup.search import find_symbol

FILES = {
    "app/cart.rb": (
        "module Shop\n"
        "  class Cart < Record\n"
        "    attr_reader :items\n"
        "    def total; end\n"
        "    def self.build; end\n"
        "    def pay; end\n"
        "    def pay!; end\n"
        "    def paid?; end\n"
        "  end\n"
        "end\n"
    ),
    "app/till.rb": "require_relative 'cart'\nShop::Cart.build.total\n",
    "tools/report.py": "class Report:\n    def total(self): ...\n\n\nReport().total()\n",
}


@pytest.fixture
def root(project):
    project.write(FILES)
    return str(project.root)


def lines(places):
    return [f"{place.path}:{place.line}" for place in places]


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("Shop::Cart", 2),
        ("class Cart < Record", 2),
        ("Cart#total", 4),
        ("app/cart.rb::total", 4),
        ("def self.build", 5),
        ("pay", 6),
        ("pay!", 7),
        ("Cart#paid?", 8),
    ],
)
def test_a_definition_is_found(root, typed, line):
    assert lines(find_symbol(root, typed).definitions) == [f"app/cart.rb:{line}"]


def test_other_mentions_are_listed_as_text(root):
    assert [(place.path, place.kind) for place in find_symbol(root, "Cart#total").references] == [
        ("app/till.rb", "text")
    ]


@pytest.mark.parametrize(("typed", "status"), [("items", "unknown"), ("Cart.save", "unknown"), ("refund", "not_found")])
def test_only_a_name_that_nothing_could_give_is_not_found(root, typed, status):
    assert find_symbol(root, typed).status == status


@pytest.mark.parametrize("typed", ["Cart#total", "Cart#paid?", "Cart", "Shop"])
def test_callers_are_never_counted(root, typed):
    answer = find_callers(root, typed)
    assert (answer.status, answer.callers) == ("found", ())
    assert "an unknown number of callers" in answer.message
    assert "Ruby code, whose calls interlock does not resolve" in answer.gaps


def test_a_mention_makes_the_count_of_a_resolved_name_uncertain(root):
    answer = find_callers(root, "Report.total")
    assert answer.message.endswith("at least 1 caller")
    assert "app/till.rb:2" in lines(answer.references)
