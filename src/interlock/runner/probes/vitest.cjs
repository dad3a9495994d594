// The reporter for Vitest.
const path = require("path");
const report = require("./report.cjs");

const COMMANDS = /^(run|watch|dev)$/;
const FLAGS = /=|^--(run|silent|globals|dom|isolate|passWithNoTests|allowOnly|logHeapUsage|typecheck|no-.*)$/;

module.exports = class {
  onInit(vitest) {
    for (const { config } of [vitest, ...(vitest.projects || [])]) {
      config.bail = 0;
      config.snapshotOptions.updateSnapshot = "none";
    }
  }

  onTestRunEnd(modules, errors, reason) {
    this.onFinished(modules.map((module) => module.task), errors, reason);
  }

  // Before version 3 only this is called, and in version 3 both are.
  onFinished(files, errors, reason) {
    if (this.hasFinished) return;
    this.hasFinished = true;
    for (const file of files || []) note(file, file.filepath, file.projectName ? [`[${file.projectName}]`] : []);
    for (const error of errors || []) {
      report.write({ path: error.VITEST_TEST_PATH, status: "failed", detail: report.described(error) });
    }
    if (reason !== "interrupted") report.write({ event: "end" });
  }
};

function note(task, file, names) {
  const { state, errors } = task.result || {};
  const detail = errors && errors.length ? report.described(errors[0]) : "";
  if (task.tasks) {
    if (state === "fail" && detail) report.write({ path: file, status: "failed", detail });
    for (const child of task.tasks) note(child, file, [...names, child.name]);
  } else if (state !== "run" && (state || task.mode !== "run")) {
    const status = state === "fail" ? "failed" : state === "pass" && !task.fails ? "passed" : "skipped";
    const printed = report.inFile(file, names.slice(task.file?.projectName ? 1 : 0).join(" > "));
    report.result(file, names, { status, detail, line: task.location?.line, printed });
  }
}

module.exports.attach = (script, version) => {
  let words = report.without(process.argv.slice(2), /^(-u|--update|--bail)(=|$)/);
  if (/^(bench|list|init|typecheck|--version|-v)$/.test(words[0])) return;
  if (report.files) words = selected(report.without(words, /^--coverage(\.enabled|\.thresholds\.\w+)?(=|$)/));
  if (!words.some((word) => word.startsWith("--reporter"))) words.push("--reporter=default");
  words.push(`--reporter=${path.join(__dirname, "vitest.mjs")}`, ...(version >= 3 ? ["--includeTaskLocation"] : []));
  process.argv.splice(2, Infinity, ...words);
  report.claim();
  report.write({ event: "start" });
};

// Vitest runs each collected file whose path holds any operand. So the command's own choose among ours.
function selected(words) {
  const isValue = (at) => at > 0 && words[at - 1].startsWith("-") && !FLAGS.test(words[at - 1]);
  const isFilter = (word, at) => !word.startsWith("-") && !isValue(at) && !COMMANDS.test(word);
  const asPath = (word) => path.relative(".", word) + (word.endsWith("/") ? "/" : "");
  const filters = words.filter(isFilter).map((word) => asPath(word).toLowerCase().replace(/^\//, ""));
  const holdsOne = (file) => filters.some((filter) => path.relative(".", file).toLowerCase().includes(filter));
  const files = report.files.filter((file) => !filters.length || holdsOne(file));
  const others = report.without(words.filter((word, at) => !isFilter(word, at)), /^--passWithNoTests/);
  const operands = files.length ? files : [path.resolve("no such file")];
  return [...others, "--coverage.enabled=false", "--passWithNoTests=true", ...operands];
}
