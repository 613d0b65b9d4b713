import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureCodeServer } from "../../../scripts/editors/code-server";
import { packageCarryover } from "../../../scripts/vsix";

/** Packages the extension once for the whole run, unless CARRYOVER_VSIX names a package to test. */
export default async function globalSetup(): Promise<() => Promise<void>> {
  ensureCodeServer();
  const folder = await mkdtemp(join(tmpdir(), "carryover-e2e-"));
  const own = !process.env.CARRYOVER_VSIX;
  if (own) {
    process.env.CARRYOVER_VSIX = join(folder, "carryover.vsix");
    await packageCarryover(process.env.CARRYOVER_VSIX);
  }
  return async () => {
    if (own) delete process.env.CARRYOVER_VSIX;
    await rm(folder, { recursive: true, force: true });
  };
}
