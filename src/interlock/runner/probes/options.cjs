// Edits a runner's command line.

// Return the words less the options that match, and a number or a boolean that follows one.
exports.without = (words, pattern) =>
  words.filter((word, at) => !pattern.test(word) && !(/^(\d+|true|false)$/.test(word) && pattern.test(words[at - 1])));

exports.claim = () => {
  process.env.INTERLOCK_RUNNING = process.env.INTERLOCK_RUN;
  delete process.env.INTERLOCK_RUN;
};
