import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import type { ToolRow } from "../../src/core/view";
import { Diff, LineCounts } from "../dock/diff";
import { Markdown } from "../markdown/markdown";
import { act } from "../state/host";
import type { Slotted } from "../state/transcript";
import { Icon, IconButton, Link, PathLink, Preformatted, Spinner } from "../ui/controls";
import { AgentContext, DisclosureButton, useDisclosure } from "../ui/disclosure";
import { PinButton, PinMark } from "./pin";

const LIVE_LINES = 5;

export function looksOf(tool: string): [icon: string, verb: string] {
  const known: Record<string, [string, string]> = {
    read_file: ["file", t("Read")],
    edit_file: ["edit", t("Edit")],
    write_file: ["new-file", t("Write")],
    list_files: ["folder", t("List")],
    search: ["search", t("Search")],
    web_fetch: ["globe", t("Fetch")],
    web_search: ["globe", t("Search the web")],
    code: ["symbol-method", t("Code")],
    run_command: ["terminal", t("Run")],
    job: ["server-process", t("Job")],
    notes: ["note", t("Notes")],
    recall: ["history", t("Recall")],
    skill: ["mortar-board", t("Skill")],
    mcp: ["plug", "MCP"],
    agent: ["hubot", t("Subagent")],
    ask_user: ["question", t("Question")],
    present_plan: ["checklist", t("Plan")],
  };
  return (Object.hasOwn(known, tool) && known[tool]) || ["tools", tool];
}

function troubleOf({ state, exitCode }: ToolRow): string | undefined {
  if (exitCode) return t("exit {0}", exitCode);
  return {
    running: undefined,
    done: undefined,
    failed: t("failed"),
    refused: t("refused"),
    interrupted: t("interrupted"),
  }[state];
}

export const StopAgentButton = ({ agent }: { agent: string }) => (
  <IconButton icon="stop-circle" label={t("Stop this subagent")} onClick={() => act("stopAgent", agent)} />
);

/** `children` stand in for the output when the row is open. */
export function ToolCall({ row, children }: { row: Slotted<ToolRow>; children?: ComponentChildren }) {
  const agent = useContext(AgentContext);
  const disclosure = useDisclosure(`${row.slot} output`);
  const [icon, verb] = looksOf(row.tool);
  const { id, path, output, target } = row;
  // The notes tool changes a file too, but its target is the note.
  const link = row.tool.endsWith("_file") ? path : undefined;
  const [running, trouble] = [row.state === "running", troubleOf(row)];
  return (
    <>
      <div class="line has-tools">
        <DisclosureButton disclosure={disclosure} title={target}>
          {running ? <Spinner /> : <Icon name={icon} />}
          <span class="verb">{verb}</span>
          {link ? <span class="unseen">{target}</span> : <span class="clip target">{target}</span>}
        </DisclosureButton>
        {link && (
          <span class="clip path">
            <PathLink path={link}>
              <bdi>{target}</bdi>
            </PathLink>
          </span>
        )}
        {row.diff && <LineCounts diff={row.diff} />}
        {trouble && <span class="trouble">{trouble}</span>}
        <div class="row-tools">
          {path && row.changed && (
            <IconButton icon="diff" label={t("Show changes")} onClick={() => act("openDiff", path)} />
          )}
          {running && row.agent && <StopAgentButton agent={row.agent} />}
          <PinButton id={id} />
        </div>
      </div>
      <PinMark id={id} />
      {disclosure.open && (
        <div class="aside stack">
          {row.tool === "run_command" && <p class="verbatim command">{target}</p>}
          {row.diff && <Diff diff={row.diff} />}
          {row.plan && <Markdown text={row.plan} />}
          {children || (
            <Preformatted class={running ? "printout growing" : "printout"}>
              <span>{output || (running ? t("No output yet.") : t("No output."))}</span>
            </Preformatted>
          )}
          {row.clipped && id !== undefined && (
            <Link onOpen={() => act("openOutput", id, agent)}>{t("Open the whole output")}</Link>
          )}
        </div>
      )}
      {!disclosure.open && running && output && (
        <pre class="aside live">{output.trimEnd().split("\n").slice(-LIVE_LINES).join("\n")}</pre>
      )}
    </>
  );
}
