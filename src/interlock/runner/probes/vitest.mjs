// Vitest loads a reporter through Vite, which takes only an ES module.
import { createRequire } from "node:module";

export default createRequire(import.meta.url)("./vitest.cjs");
