import { afterAll, beforeAll, onTestFinished } from "vitest";
import { buildCli, Cli, type CliPlace } from "../support/cli";
import { type FakeApiOptions, startFakeApi } from "../support/fake-api";
import { tempFolder } from "../support/folder";

/** Builds the command line once for a test file. */
export function builtCli(): () => string {
  let built: ReturnType<typeof buildCli>;
  beforeAll(() => {
    built = buildCli();
  });
  afterAll(() => built.remove());
  return () => built.path;
}

/** Gives the way to set up a home, a workspace and a fake API for one test. */
export function useCli() {
  const path = builtCli();
  return async (options: FakeApiOptions = {}, files: Record<string, string> = {}) => {
    const api = await startFakeApi(options);
    const place = { path: path(), home: tempFolder(), workspace: tempFolder(files), url: api.url };
    onTestFinished(() => api.close());
    function start(args: string[], extra: Partial<CliPlace> = {}): Cli {
      const cli = new Cli({ ...place, ...extra }, args);
      onTestFinished(async () => {
        cli.child.kill("SIGKILL");
        await cli.exited;
      });
      return cli;
    }
    return { ...place, api, start, run: (args: string[], input?: string | Buffer) => start(args).finish(input) };
  };
}
