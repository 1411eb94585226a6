// Reads files from a server, or under Node from the disk. Node's modules are not imported, to spare bundlers.

import { MicromachError } from "./errors.js";

/** A relative address starts from the page, or under Node from the working folder. */
export function resolve(address: string | URL): URL {
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  if (address instanceof URL || base !== undefined || /^\w\w+:/.test(address)) return new URL(address, base);
  return process.getBuiltinModule("node:url").pathToFileURL(address);
}

export async function open(url: URL, options?: RequestInit): Promise<Response> {
  let response;
  try {
    const disk = url.protocol === "file:" && globalThis.process?.getBuiltinModule?.("node:fs/promises");
    response = disk ? new Response(await disk.readFile(url)) : await fetch(url, options);
  } catch (cause) {
    if (options?.signal?.aborted) throw cause;
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new MicromachError("fetch", `cannot fetch ${url}: ${reason}`, { cause });
  }
  if (!response.ok) throw new MicromachError("fetch", `cannot fetch ${url}: status ${response.status}`);
  return response;
}
