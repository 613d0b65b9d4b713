import MarkdownIt from "markdown-it";

/** HTML in the source stays text. The tokens become elements directly, so no markup is ever parsed. */
export const parser = MarkdownIt({ html: false, linkify: true, breaks: true });

// Otherwise main.rs and README.md would be taken for web sites.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
