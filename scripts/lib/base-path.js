// The other half of server/http/rebased-build.ts.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";

export const placeholder = "/__tickbook_base_path__";

/** Next sends `/base/` on to `/base`, which at the root would be a circle. */
function dropRedirectOfBase(build) {
  const file = join(build, "routes-manifest.json");
  const manifest = JSON.parse(readFileSync(file, "utf8"));
  manifest.redirects = manifest.redirects.filter(({ destination }) => destination !== placeholder);
  writeFileSync(file, JSON.stringify(manifest));
}

/** Leaves a build for the root, with a list of the places where a base path goes. */
export function cutPlaceholder(build) {
  dropRedirectOfBase(build);
  const entriesIn = (folder, recursive) =>
    readdirSync(join(build, folder), { recursive, withFileTypes: true });
  const cuts = {};
  for (const entry of [
    ...entriesIn(".", false),
    ...entriesIn("server", true),
    ...entriesIn("static", true),
  ]) {
    const file = join(entry.parentPath, entry.name);
    const isShipped = entry.parentPath === join(build, ".") ? entry.name.endsWith(".json") : true;
    if (!entry.isFile() || !isShipped || /\.(map|nft\.json)$/.test(file)) continue;
    const parts = readFileSync(file, "utf8").split(placeholder);
    if (parts.length === 1) continue;
    let length = 0;
    cuts[relative(build, file).replaceAll(sep, "/")] = parts
      .slice(0, -1)
      .map((part) => (length += part.length));
    writeFileSync(file, parts.join(""));
  }
  writeFileSync(join(build, "base-path-cuts.json"), JSON.stringify(cuts));
}
