import { t } from "@vscode/l10n";
import type { Notify } from "./project-host";

const MAX_LISTED = 8;

/** What the chat is told about the set-up. The Set-up view has the rest. */
export class SetupNotices {
  private readonly seen = new Set<string>();
  private readonly faults: string[] = [];
  private readonly remarks: string[] = [];
  private readonly held: Parameters<Notify>[] = [];

  constructor(private readonly notify: Notify) {}

  readonly tell: Notify = (...notice) => {
    if (this.notify(...notice) === false) this.held.push(notice);
  };

  readonly warnOnce = (text: string): void => {
    if (this.isNew(text)) this.tell(text);
  };

  /** Faults in files turn up one after another as they are read, so they wait for `flush`. */
  readonly fault = ({ text }: { text: string }): void => {
    if (this.isNew(text)) this.faults.push(text);
  };

  /** Not a fault, but it joins their notice. */
  remark(text: string): void {
    this.remarks.push(text);
  }

  flush(): void {
    for (const notice of this.held.splice(0)) this.tell(...notice);
    const faults = listed(this.faults.splice(0), "\n");
    const text = [faults, ...this.remarks.splice(0)].filter(Boolean).join("\n");
    if (text) this.tell(text, { level: faults ? undefined : "info", inView: true });
  }

  private isNew(text: string): boolean {
    return !this.seen.has(text) && Boolean(this.seen.add(text));
  }
}

export function listed(texts: string[], separator: string): string {
  const more = texts.length - MAX_LISTED;
  return [...texts.slice(0, MAX_LISTED), ...(more > 0 ? [t("and {0} more", more)] : [])].join(separator);
}
