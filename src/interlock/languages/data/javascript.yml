title: JavaScript and TypeScript
# The TSX grammar reads plain JavaScript too, so the whole family has one set of node kinds.
endings: {.ts: typescript, .mts: typescript, .cts: typescript, .tsx: tsx, .js: tsx, .jsx: tsx, .mjs: tsx, .cjs: tsx}
