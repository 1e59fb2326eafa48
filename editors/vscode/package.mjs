// Usage: node package.mjs VERSION TARGET PROGRAM NOTICES OUT
// Packs the extension and one platform's program as a .vsix. It writes nothing in this directory.
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { argv } from "node:process";

const [version, target, program, programNotices, outputPath] = argv.slice(2);
const extensionDirectory = import.meta.dirname;
const stagingDirectory = await mkdtemp(join(tmpdir(), "handoff-vsix-"));

try {
  const { metafile } = await build({
    absWorkingDir: extensionDirectory,
    entryPoints: ["src/extension.ts"],
    outfile: join(stagingDirectory, "extension.js"),
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  const notices = (await readFile(programNotices, "utf8")) + (await collectLicenses(Object.keys(metafile.inputs)));
  await writeFile(join(stagingDirectory, "NOTICES.txt"), notices);
  await cp(program, join(stagingDirectory, "bin", basename(program)));
  await cp(join(extensionDirectory, "README.md"), join(stagingDirectory, "README.md"));
  await cp(join(extensionDirectory, "../handoff.schema.json"), join(stagingDirectory, "handoff.schema.json"));

  const manifest = JSON.parse(await readFile(join(extensionDirectory, "package.json"), "utf8"));
  const files = await readdir(stagingDirectory);
  await writeFile(join(stagingDirectory, "package.json"), JSON.stringify({ ...manifest, version, files }));
  const options = { dependencies: false, allowMissingRepository: true, skipLicense: true };
  await createVSIX({ cwd: stagingDirectory, packagePath: resolve(outputPath), target, ...options });
} finally {
  await rm(stagingDirectory, { recursive: true });
}

/** Returns the license texts of the npm packages that contain inputs. */
async function collectLicenses(inputs) {
  const packageDirectories = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  let text = "";
  for (const directory of packageDirectories) {
    const licenseName = (await readdir(join(extensionDirectory, directory))).find((name) => /^licen[cs]e/i.test(name));
    text += `== ${basename(directory)} ==\n\n${await readFile(join(extensionDirectory, directory, licenseName), "utf8")}\n`;
  }
  return text;
}
