// What the JavaScript probes share. It writes results as the lines that `interlock.runner.reports` reads.
const fs = require("fs");
const path = require("path");

// A runner that has been reached moves the first variable to the second, so that one which a test starts is left alone.
const directory = process.env.INTERLOCK_RUN || process.env.INTERLOCK_RUNNING;
const { files } = JSON.parse(fs.readFileSync(path.join(directory, "request.json"), "utf8"));
const own = path.join(directory, `${process.pid}-${Date.now()}.jsonl`);
const start = process.cwd();
const append = fs.appendFileSync; // a test may replace it

exports.files = files;
exports.wants = (file) => files === null || files.includes(path.resolve(file));
exports.write = (record) => append(own, JSON.stringify(record) + "\n");
exports.described = (error) => (error && error.message ? `${error.name || "Error"}: ${error.message}` : String(error));
exports.result = (file, names, more) =>
  exports.write({ path: file, name: names.join(" > "), title: names[names.length - 1], ...more });
exports.inFile = (file, name) => `${path.relative(start, file || "")}::${name}`;

// Return the words less the options that match, and a number or a boolean that follows one.
exports.without = (words, pattern) =>
  words.filter((word, at) => !pattern.test(word) && !(/^(\d+|true|false)$/.test(word) && pattern.test(words[at - 1])));

// Leave alone any runner that a test itself starts.
exports.claim = () => {
  process.env.INTERLOCK_RUNNING = process.env.INTERLOCK_RUN;
  delete process.env.INTERLOCK_RUN;
};
