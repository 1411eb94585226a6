// The tests run in a project that has the package installed. This gives its files, and browsers that show them.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

export const base = new URL("..", import.meta.url);
export const read = async (url) => new Uint8Array(await readFile(url));

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

/** Serves the project on loopback. `edits` has a function by path for each file that is to be served changed. */
export async function serve() {
  const edits = new Map();
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const file = await read(new URL(`.${pathname}`, base)).catch(() => undefined);
    response.writeHead(file ? 200 : 404, {
      "Content-Type": TYPES[extname(pathname)] ?? "text/plain",
      "Cache-Control": "no-store",
    });
    response.end(edits.get(pathname)?.(file) ?? file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, edits, close: () => server.close() };
}

export async function launch(browser) {
  const { default: puppeteer } = await import("puppeteer-core");
  const names = browser === "firefox" ? "firefox-esr || command -v firefox" : "chromium";
  const executablePath =
    process.env[browser.toUpperCase()] ??
    execFileSync("sh", ["-c", `command -v ${names}`])
      .toString()
      .trim();
  if (browser === "firefox") return puppeteer.launch({ browser, executablePath, timeout: 120_000 });
  const args = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return puppeteer.launch({ executablePath, args, timeout: 120_000 });
}
