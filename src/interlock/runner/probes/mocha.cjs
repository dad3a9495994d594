// Listens to Mocha's runner, and keeps one file that does not load from stopping the rest.
const report = require("./report.cjs");

exports.attach = (script) => {
  const loaded = require(script.replace(/\/(bin|lib\/cli)\/[^/]+$/, ""));
  const { prototype } = loaded.prototype ? loaded : loaded.default;
  const { loadFilesAsync, run } = prototype;
  let unloaded = 0;

  prototype.loadFilesAsync = async function (...rest) {
    const files = begin(this);
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.apply(this, rest).catch((error) => {
        unloaded += 1;
        console.error(error);
        report.write({ path: file, status: "failed", detail: report.described(error) });
      });
    }
    this.files = files;
  };

  prototype.run = function (done) {
    begin(this);
    const runner = run.call(this, (failures) => done && done(failures + unloaded));
    runner.on("pass", (test) => note(test, "passed"));
    runner.on("pending", (test) => note(test, "skipped"));
    runner.on("fail", (test, error) => note(test, "failed", report.described(error)));
    runner.on("end", () => report.write({ event: "end" }));
    return runner;
  };
};

// Return the files to run. Those of `--file` set the others up, so they stay.
function begin(mocha) {
  if (process.env.INTERLOCK_RUN) {
    report.claim();
    report.write({ event: "start" });
    const setUp = [].concat(mocha.options.file || []).map((file) => require("path").resolve(file));
    mocha.files = mocha.files.filter((file) => report.wants(file) || setUp.includes(file));
    mocha.options.bail = false;
    mocha.suite.bail(false);
  }
  return mocha.files;
}

function note(test, status, detail) {
  if (test.type === "hook") report.write({ path: test.file, status, detail });
  else report.result(test.file, test.titlePath(), { status, detail, printed: test.titlePath().join(" > ") });
}
