import { packageCarryover } from "./vsix";

// npm run package -- [FILE]
void packageCarryover(process.argv[2] ?? "carryover.vsix");
