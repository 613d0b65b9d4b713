// Another process that adds notes: writer.ts FOLDER NAME COUNT. It starts when its input ends.
import { text } from "node:stream/consumers";
import { notesAt } from "./setup";

async function main([root = "", name, count]: string[]): Promise<void> {
  const { call } = notesAt(root);
  await call({ action: "add", section: "open", text: `${name} is ready` });
  console.log("ready");
  await text(process.stdin);
  for (let n = 0; n < Number(count); n++) await call({ action: "add", section: "decisions", text: `${name} ${n}` });
}

void main(process.argv.slice(2));
