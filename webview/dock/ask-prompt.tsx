import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { type Answer, connectQuestion, rulesLabel } from "../../src/core/view";
import type { ShownAsk } from "../../src/protocol";
import { Markdown } from "../markdown/markdown";
import { focusComposer } from "../state/draft";
import { act } from "../state/host";
import { chat, status } from "../state/store";
import { StopAgentButton } from "../transcript/tool-call";
import { Button, Icon, IconButton, PathLink, Preformatted } from "../ui/controls";
import { TextField } from "../ui/text-field";
import { Diff } from "./diff";

type AskOf<Kind extends ShownAsk["kind"]> = Extract<ShownAsk, { kind: Kind }>;

interface Props<Ask = ShownAsk> {
  ask: Ask;
}

/** What was typed into each unanswered request, which outlasts a look at another chat. */
const typed = new Map<number, Record<string, string>>();

function useTyped({ id }: ShownAsk, field: string, initial = ""): [string, (text: string) => void] {
  const [text, setText] = useState(typed.get(id)?.[field] ?? initial);
  const set = (next: string) => {
    typed.set(id, { ...typed.get(id), [field]: next });
    setText(next);
  };
  return [text, set];
}

function answer({ id }: ShownAsk, given: Answer): Promise<boolean> {
  typed.delete(id);
  focusComposer();
  return act("answer", id, given);
}

export function AskPrompt({ ask }: Props) {
  if (ask.kind === "question") return <Question ask={ask} />;
  if (ask.kind === "plan") return <Plan ask={ask} />;
  return <Approval ask={ask} />;
}

interface FrameProps {
  icon: string;
  title: ComponentChildren;
  tool?: ComponentChildren;
  ask: ShownAsk;
  children: ComponentChildren;
}

function Frame({ icon, title, tool, ask, children }: FrameProps) {
  const id = useId();
  const waiting = (status.value?.questions ?? 1) - 1;
  return (
    <fieldset class="ask" aria-labelledby={id}>
      <div class="item">
        <Icon name={icon} />
        <strong id={id} class="grow">
          {title}
        </strong>
        {tool}
      </div>
      {ask.agent && <Asker agent={ask.agent} />}
      {waiting > 0 && <p class="hint">{t("Waiting behind this one: {0}", waiting)}</p>}
      {children}
    </fieldset>
  );
}

function Asker({ agent }: { agent: string }) {
  const row = chat.value.rows.findLast((row) => row.kind === "tool" && row.agent === agent);
  const task = row?.kind === "tool" ? row.target : agent;
  return (
    <div class="item hint">
      <Icon name="hubot" />
      <span class="clamp" title={task}>
        {t("Subagent: {0}", task)}
      </span>
      <StopAgentButton agent={agent} />
    </div>
  );
}

/** The ways to accept, then Reject with its reason. */
function Verdict({ ask, edited, children }: { ask: ShownAsk; edited?: string; children: ComponentChildren }) {
  const [reason, setReason] = useTyped(ask, "reason");
  const reject = () => answer(ask, { accepted: false, text: reason.trim() || undefined, edited });
  return (
    <>
      <div class="actions">
        {children}
        <Button secondary onClick={reject}>
          {t("Reject")}
        </Button>
      </div>
      {ask.kind !== "programs" && (
        <TextField
          label={t("Reason")}
          placeholder={t("Or say what to do instead")}
          value={reason}
          onInput={(text) => {
            setReason(text);
            if (ask.kind === "edit") void act("draftReason", ask.id, text);
          }}
          onSubmit={() => reason.trim() && reject()}
        />
      )}
    </>
  );
}

/** Characters that hide or reorder text would let the user approve something other than what they read. */
const spelledOut = (text: string): string =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (hidden) => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

function subjectOf(ask: AskOf<"edit" | "read" | "command" | "external" | "connect" | "programs">) {
  const text = (shown: string) => <Preformatted class="printout">{spelledOut(shown)}</Preformatted>;
  switch (ask.kind) {
    case "edit": {
      const title = ask.creates ? t("Create {0}?", ask.label) : t("Edit {0}?", ask.label);
      return { icon: ask.creates ? "new-file" : "edit", title, body: <Diff diff={ask.diff} /> };
    }
    case "read":
      return { icon: "file", title: t("Read this file?"), body: <PathLink path={ask.path} /> };
    case "command":
      return { icon: "terminal", title: t("Run this command?"), body: text(ask.command) };
    case "external":
      return { icon: "plug", title: t("Call {0} on {1}?", ask.tool, ask.server), body: text(ask.input) };
    case "connect":
      return { icon: "globe", title: connectQuestion(ask), body: text(ask.command ?? ask.url ?? "") };
    case "programs":
      return {
        icon: "shield",
        title: t("Let {0} start these programs?", ask.file),
        body: text(ask.commands.join("\n")),
      };
  }
}

function Approval({ ask }: Props<Parameters<typeof subjectOf>[0]>) {
  const { icon, title, body } = subjectOf(ask);
  const rules = "rules" in ask && ask.rules?.length ? rulesLabel(ask.rules) : undefined;
  const tool = ask.kind === "edit" && (
    <IconButton icon="diff" label={t("Open diff")} onClick={() => act("reviewEdit", ask.id)} />
  );
  return (
    <Frame ask={ask} icon={icon} title={title} tool={tool}>
      {body}
      {"reason" in ask && ask.reason && <p class="hint">{ask.reason}</p>}
      {rules && <p class="hint">{t("“Always allow” covers, in this project: {0}", rules)}</p>}
      <Verdict ask={ask}>
        <Button onClick={() => answer(ask, { accepted: true })}>
          {ask.kind === "edit" ? t("Accept") : t("Allow")}
        </Button>
        {ask.kind === "edit" && !ask.reason && (
          <Button secondary onClick={() => answer(ask, { accepted: true, always: true })}>
            {t("Accept all edits in this turn")}
          </Button>
        )}
        {rules && (
          <Button secondary onClick={() => answer(ask, { accepted: true, always: true })}>
            {t("Always allow")}
          </Button>
        )}
      </Verdict>
    </Frame>
  );
}

function Question({ ask }: Props<AskOf<"question">>) {
  const [text, setText] = useTyped(ask, "answer");
  const reply = (text: string) => text && answer(ask, { accepted: true, text });
  const skip = (
    <IconButton icon="close" label={t("Skip the question")} onClick={() => answer(ask, { accepted: false })} />
  );
  return (
    <Frame ask={ask} icon="question" title={t("A question for you")} tool={skip}>
      <div class="ask-body stack">
        <Markdown text={ask.question} />
        {ask.choices.map((choice) => (
          <button key={choice} type="button" class="choice" onClick={() => reply(choice)}>
            {choice}
          </button>
        ))}
      </div>
      <div class="item">
        <TextField
          label={t("Your answer")}
          placeholder={t("Write your own answer")}
          secret={ask.secret}
          value={text}
          onInput={setText}
          onSubmit={() => reply(text.trim())}
        />
        <IconButton icon="newline" label={t("Answer")} onClick={() => reply(text.trim())} />
      </div>
    </Frame>
  );
}

function Plan({ ask }: Props<AskOf<"plan">>) {
  const [plan, setPlan] = useTyped(ask, "plan", ask.plan);
  const [editing, setEditing] = useState(false);
  const tool = (
    <IconButton
      icon={editing ? "open-preview" : "edit"}
      label={editing ? t("Preview plan") : t("Edit plan")}
      onClick={() => setEditing(!editing)}
    />
  );
  return (
    <Frame ask={ask} icon="checklist" title={t("Go ahead with this plan?")} tool={tool}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls what has the focus. */}
      <div class="ask-body" tabIndex={0}>
        {editing ? <TextField focused label={t("Plan")} value={plan} onInput={setPlan} /> : <Markdown text={plan} />}
      </div>
      <Verdict ask={ask} edited={plan === ask.plan ? undefined : plan}>
        <Button onClick={() => answer(ask, { accepted: true, text: plan })}>{t("Approve plan")}</Button>
      </Verdict>
    </Frame>
  );
}
