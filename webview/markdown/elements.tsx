// Turns markdown-it's tokens into elements. Only tags that the parser itself chose are used, and no attribute is copied.
import type { Token } from "markdown-it";
import { type ComponentChild, h } from "preact";
import { act } from "../state/host";
import { Icon, Link, PathLink } from "../ui/controls";
import { CodeBlock } from "./code-block";
import { parser } from "./parser";
import { CodePath, withPaths } from "./path-text";
import { targetOf } from "./paths";

export function elementsOf(tokens: Token[]): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === 0) {
      children.push(
        leaf(
          token,
          open.some((parent) => parent.token.type === "link_open"),
        ),
      );
    } else if (token.nesting === 1) {
      open.push({ token, siblings: children });
      children = [];
    } else {
      const parent = open.pop();
      if (!parent) continue;
      parent.siblings.push(branch(parent.token, children));
      children = parent.siblings;
    }
  }
  return children;
}

function leaf(token: Token, linked: boolean): ComponentChild {
  const { content } = token;
  switch (token.type) {
    case "inline":
      return elementsOf(token.children ?? []);
    case "code_inline":
      return linked ? <code>{content}</code> : <CodePath code={content} />;
    case "fence":
    case "code_block":
      return <CodeBlock code={content} language={token.info.trim().split(/\s/)[0] ?? ""} />;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "image": {
      // Loading it would tell its server whatever the model put in the address.
      const address = String(token.attrGet("src"));
      const label = [h(Icon, { name: "file-media" }), content || address];
      return linked ? label : link(address, label);
    }
    default:
      return linked ? content : withPaths(content);
  }
}

function branch(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  switch (token.type) {
    case "link_open":
      return link(String(token.attrGet("href")), children);
    case "ordered_list_open":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
    case "table_open":
      return h("div", { class: "table", tabIndex: 0 }, <table>{children}</table>);
    case "th_open":
    case "td_open":
      return h(token.tag, { class: String(token.attrGet("style")).split(":")[1] }, children);
    default:
      return h(token.tag, null, children);
  }
}

function link(address: string, children: ComponentChild[]): ComponentChild {
  const target = targetOf(/^https?:/i.test(address) ? address : parser.normalizeLinkText(address));
  if (!target) return children;
  if ("path" in target) return <PathLink path={target.path}>{children}</PathLink>;
  return (
    <Link title={target.url} onOpen={() => act("openLink", target.url)}>
      {children}
    </Link>
  );
}
