// Chooses among the files that Jest has collected. Before version 30 it wants each in an object.
const { wants } = require("./report.cjs");

module.exports = async (files) => ({
  filtered: files.filter(wants).map((test) => (process.env.INTERLOCK_JEST < 30 ? { test } : test)),
});
