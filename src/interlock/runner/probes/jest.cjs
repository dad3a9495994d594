// The reporter for Jest.
const path = require("path");
const report = require("./report.cjs");

module.exports = class {
  onTestResult({ context }, { testFilePath, testResults, testExecError, failureMessage }) {
    const project = context.config.displayName ? [`[${context.config.displayName.name}]`] : [];
    if (testExecError) {
      const detail = testExecError.message ? report.described(testExecError) : failureMessage;
      report.write({ path: testFilePath, status: "failed", detail });
    }
    for (const { ancestorTitles, title, status, failing, failureMessages, location } of testResults) {
      const ours = status === "failed" || (status === "passed" && !failing) ? status : "skipped";
      const printed = report.inFile(testFilePath, [...ancestorTitles, title].join(" \u203a "));
      const more = { status: ours, detail: failureMessages[0], line: location?.line, printed };
      report.result(testFilePath, [...project, ...ancestorTitles, title], more);
    }
  }

  onRunComplete(contexts, { wasInterrupted }) {
    if (!wasInterrupted) report.write({ event: "end" });
  }
};

module.exports.attach = (script, version) => {
  let words = report.without(process.argv.slice(2), /^(-u|--updateSnapshot|--update-snapshot|-b|--bail|--ci)(=|$)/);
  if (report.files) {
    words = report.without(words, /^--(coverage|collectCoverage|passWithNoTests)(=|$)/);
    words.push("--coverage=false", "--passWithNoTests", `--filter=${path.join(__dirname, "jest_filter.cjs")}`);
    process.env.INTERLOCK_JEST = script.includes("/scripts/") ? "27" : version;
  }
  words.push("--ci", "--bail=0", "--testLocationInResults", "--reporters=default", `--reporters=${__filename}`);
  process.argv.splice(2, Infinity, ...words);
  report.claim();
  report.write({ event: "start" });
};
