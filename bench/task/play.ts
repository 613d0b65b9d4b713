// Plays one match in a process of its own: options as JSON in the argument, the result as JSON on standard output.
import { match } from "./match";

void match(JSON.parse(process.argv[2] ?? "")).then((result) => process.stdout.write(JSON.stringify(result)));
