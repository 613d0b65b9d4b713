import * as vscode from "vscode";

const asAttribute = (text: string): string => text.replace(/[&"<]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Loads the chat's page. It can run and show nothing but the extension's own files. */
export function loadPage(webview: vscode.Webview, extension: vscode.Uri, place: "editor" | "sidebar"): void {
  const dist = vscode.Uri.joinPath(extension, "dist");
  const file = (name: string) => asAttribute(webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString());
  const own = webview.cspSource;
  const nonce = crypto.randomUUID();
  // The chunks that a module imports inherit its nonce.
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${own}; font-src ${own}; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="${asAttribute(vscode.env.language)}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Carryover</title>
<link rel="stylesheet" id="vscode-codicon-stylesheet" href="${file("codicon.css")}">
<link rel="stylesheet" href="${file("webview.css")}">
</head>
<body>
<div id="root" data-place="${place}" data-l10n="${asAttribute(JSON.stringify(vscode.l10n.bundle ?? {}))}"></div>
<script type="module" nonce="${nonce}" src="${file("webview.js")}"></script>
</body>
</html>`;
}
