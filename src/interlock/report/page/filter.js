// Hides the tests that lack a word of the filter, and unfolds the rest when they are few.

const MOST_UNFOLDED = 200;
const filter = document.getElementById("filter");
const tests = [...document.querySelectorAll(".test")];
const folds = [...document.querySelectorAll(".more")].filter((fold) => fold.querySelector(".test"));
let texts;

function apply(query) {
  texts ??= tests.map((test) => test.textContent.toLowerCase());
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  tests.forEach((test, index) => (test.hidden = !words.every((word) => texts[index].includes(word))));
  const count = tests.filter((test) => !test.hidden).length;
  for (const fold of folds) {
    fold.hidden = !fold.querySelector(".test:not([hidden])");
    fold.open = words.length > 0 && count <= MOST_UNFOLDED;
  }
  for (const section of new Set(tests.map((test) => test.closest("section")))) {
    section.hidden = !section.querySelector(".test:not([hidden])");
  }
  const shown = [count, tests.length].map((number) => number.toLocaleString("en-US"));
  filter.querySelector("output").textContent = words.length ? shown.join(" of ") : "";
}

if (filter) {
  filter.hidden = false;
  filter.addEventListener("input", (event) => apply(event.target.value));
}
