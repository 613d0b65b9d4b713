import { t } from "@vscode/l10n";
import { exactTokens } from "../base/text";
import { planClearing } from "../compaction/clearing";
import { pinOf } from "../compaction/compose/pins";
import { inputOf } from "../context/calibration";
import { largestOccupants, type Occupant } from "../context/largest";
import type { Meter } from "../context/meter";
import { voidedBy } from "../journal/voided";
import type { ContextReport } from "./view";

const LARGEST = 8;
const CHART_POINTS = 300;
/** A category above this share of the window is worth a word. */
const NOTABLE_SHARE = 0.15;

export function contextReport(meter: Meter): ContextReport {
  return { largest: largestOf(meter), advice: adviceFor(meter), history: historyOf(meter) };
}

/** The parts of a compaction that share a name are one item. */
function largestOf(meter: Meter): ContextReport["largest"] {
  const { window, journal } = meter.state;
  const items = new Map<string, Occupant>();
  for (const one of largestOccupants(meter, LARGEST * 4)) {
    const key = `${one.id} ${one.label}`;
    const same = items.get(key);
    if (same) same.tokens += one.tokens;
    else items.set(key, one);
  }
  return [...items.values()]
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, LARGEST)
    .map((one) => ({ ...one, pinned: window.pins.has(one.id), pinnable: Boolean(pinOf(journal.get(one.id))) }));
}

function adviceFor(meter: Meter): ContextReport["advice"] {
  const { tokens, window, limit, start, categories } = meter.usage();
  const advice: ContextReport["advice"] = [];
  if (tokens > limit) {
    const text = t(
      "Past the model's limit by {0} tokens: nothing can be sent until the chat is compacted, or a larger model is chosen.",
      exactTokens(tokens - limit),
    );
    advice.push({ level: "error", text, action: "compact" });
  } else if (tokens > window) {
    const text = t(
      "Past your window by {0} tokens. The model still takes it, but each step costs more. Compact, or raise the window with /autocompact.",
      exactTokens(tokens - window),
    );
    advice.push({ level: "warning", text, action: "compact" });
  }
  if (start === undefined) advice.push({ level: "info", text: t("Automatic compaction is off."), action: "settings" });
  const frees = meter.scaled(planClearing(meter, "manual")?.frees ?? 0);
  if (frees > window * NOTABLE_SHARE)
    advice.push({
      level: "info",
      text: t("Clearing old tool output frees about {0} tokens, with no model call.", exactTokens(frees)),
      action: "clear-output",
    });
  if (categories.rules > window * NOTABLE_SHARE)
    advice.push({
      level: "warning",
      text: t(
        "Rules and skills take {0} tokens of every window. Shorten them, or scope them to paths.",
        exactTokens(categories.rules),
      ),
    });
  if (categories.mcp > window * NOTABLE_SHARE)
    advice.push({
      level: "warning",
      text: t(
        "MCP servers take {0} tokens. Turn off those that you do not need with /mcp.",
        exactTokens(categories.mcp),
      ),
    });
  if (categories.notes >= meter.scaled(meter.budgets().notes) * 0.9)
    advice.push({
      level: "info",
      text: t("The notes fill their share of the context. Resolve or archive old ones."),
      action: "notes",
    });
  return advice;
}

/** Only the replies that the chart shows are read. */
function historyOf(meter: Meter): ContextReport["history"] {
  const { journal } = meter.state;
  const voided = voidedBy(journal);
  const lines = journal.lines.filter(
    ({ id, type }) => ["assistant", "clearing", "compaction"].includes(type) && !voided(id),
  );
  const stride = Math.ceil(lines.length / CHART_POINTS);
  const points: ContextReport["history"] = [];
  let step = 0;
  for (const line of lines) {
    if (line.type === "assistant" && step++ % stride !== 0) continue;
    const entry = journal.read(line);
    if (!entry) continue;
    if (entry.type === "assistant" && inputOf(entry.bill) > 0) points.push({ step, tokens: inputOf(entry.bill) });
    else if (entry.type === "clearing" || entry.type === "compaction")
      points.push({ step, tokens: entry.tokensBefore }, { step, tokens: entry.tokensAfter, mark: entry.type });
  }
  return points.length > 0 ? [...points, { step, tokens: meter.tokens() }] : [];
}
