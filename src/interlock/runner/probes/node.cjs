// The reporter for `node --test`.
const { spawnSync } = require("child_process");
const { resolve } = require("path");
const { fileURLToPath } = require("url");
const report = require("./report.cjs");

module.exports = async function* (events) {
  const open = new Map(); // for each file, the names of the tests that have begun, by depth
  const errors = new Map();
  report.write({ event: "start" });
  for await (const { type, data } of events) {
    const file = data && data.file && (data.file.startsWith("file:") ? fileURLToPath(data.file) : resolve(data.file));
    if (type === "test:stderr") errors.set(file, (errors.get(file) || "") + data.message + "\n");
    if (type === "test:start") open.set(file, [...(open.get(file) || []).slice(0, data.nesting), data.name]);
    if (type === "test:pass" || type === "test:fail") note(file, open.get(file), data, errors.get(file) || "");
  }
  report.write({ event: "end" });
};

function note(file, names, { name, nesting, line, skip, todo, expectFailure, details }, stderr) {
  const { error, type } = details;
  if (nesting === 0 && file && resolve(name) === file) {
    const thrown = stderr.match(/^\w*Error\b.*/m);
    if (error) report.write({ path: file, status: "failed", detail: thrown ? thrown[0] : report.described(error) });
  } else if (error ? error.failureType !== "subtestsFailed" : type !== "suite") {
    const status = skip || todo || expectFailure ? "skipped" : error ? "failed" : "passed";
    const detail = error && report.described(error.cause || error);
    const printed = report.inFile(file, name);
    report.result(file, [...(names || []).slice(0, nesting), name], { status, detail, line, printed });
  }
}

// Node has read its options before any code runs, so it is started again with more of them.
module.exports.restart = () => {
  const unwanted = report.files ? /^--(test-update-snapshots|(experimental-)?test-coverage)/ : /^--test-update-snap/;
  const options = report.without(process.execArgv, unwanted);
  const given = [...options, ...(process.env.NODE_OPTIONS || "").split(" ")];
  const count = (pattern) => given.filter((word) => pattern.test(word)).length;
  if (!count(/^--test-reporter(=|$)/)) options.push("--test-reporter=spec");
  if (!count(/^--test-reporter-destination/)) options.push("--test-reporter-destination=stdout");
  options.push(`--test-reporter=${__filename}`, "--test-reporter-destination=stderr");
  report.claim();
  process.env.INTERLOCK_NODE_TEST = "1";
  const { status } = spawnSync(process.execPath, [...options, ...process.argv.slice(1)], { stdio: "inherit" });
  process.exit(status === null ? 1 : status);
};
