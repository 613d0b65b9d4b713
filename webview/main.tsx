import { config } from "@vscode/l10n";
import { render } from "preact";
import { App } from "./app";
import { connect } from "./state/connect";
import "./styles.css";

const root = document.getElementById("root");
if (!root) throw new Error("The page has no #root.");
config({ contents: JSON.parse(root.dataset.l10n || "{}") });
render(<App />, root);
connect();
