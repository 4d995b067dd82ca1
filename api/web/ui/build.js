// Builds ../bundle, which the server embeds.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: [{ in: "src/main.tsx", out: "app" }, "icon.svg"],
  outdir: "../bundle",
  loader: { ".svg": "copy" },
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
  banner: { js: "// Generated from api/web/ui by npm run build. See licenses.txt for the libraries in it." },
  metafile: true,
});

const libraries = new Set(Object.keys(metafile.inputs).flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const notices = [...libraries].sort().map(async (folder) => {
  const license = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
  return `== ${folder.replace("node_modules/", "")}\n\n${await readFile(`${folder}/${license}`, "utf8")}`;
});
await writeFile("../bundle/licenses.txt", (await Promise.all(notices)).join("\n"));
