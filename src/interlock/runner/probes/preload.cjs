// Node loads this first in every process. In a test runner's, it adds a reporter and selects the files.
const fs = require("fs");
const path = require("path");

const RUNNERS = [
  [/\/vitest\/(vitest\.mjs|dist\/cli(-wrapper)?\.m?js)$/, "./vitest.cjs"],
  [/\/(jest(-cli)?\/bin\/jest|(react-scripts|craco\/dist)\/scripts\/test)\.js$/, "./jest.cjs"],
  [/\/mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.c?js)?$/, "./mocha.cjs"],
];

if (require("worker_threads").isMainThread) {
  const script = process.argv[1] && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : "";
  const [, runner] = RUNNERS.find(([pattern]) => pattern.test(script)) || [];
  if (process.env.INTERLOCK_RUN && process.execArgv.includes("--test")) {
    require("./node.cjs").restart();
  } else if (process.env.INTERLOCK_RUN && runner) {
    require(runner).attach(script, versionAbove(script));
  } else if (process.env.INTERLOCK_NODE_TEST && process.env.NODE_TEST_CONTEXT) {
    delete process.env.INTERLOCK_NODE_TEST;
    if (!require("./report.cjs").wants(script)) process.exit(0);
  }
}

function versionAbove(file) {
  const manifest = path.join(path.dirname(file), "package.json");
  const version = fs.existsSync(manifest) && require(manifest).version;
  return version || file === "/" ? parseInt(version) : versionAbove(path.dirname(file));
}
