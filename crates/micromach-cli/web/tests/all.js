// Every test in one process, so that the browser is launched only once.

import fs from "node:fs";

const files = fs.readdirSync(import.meta.dirname).filter((name) => name.endsWith(".test.js"));
await Promise.all(files.map((name) => import(`./${name}`)));
