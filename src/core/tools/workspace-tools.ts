import type { Jobs } from "../workspace/jobs";
import { editFileTool } from "./edit-file";
import { jobTool } from "./job";
import { listFilesTool } from "./list-files";
import { readFileTool } from "./read-file";
import { runCommandTool } from "./run-command";
import { searchTool } from "./search";
import type { Tool } from "./tool";
import { writeFileTool } from "./write-file";

export const workspaceTools = (jobs: Jobs): Tool[] => [
  readFileTool,
  editFileTool,
  writeFileTool,
  listFilesTool,
  searchTool,
  runCommandTool(jobs),
  jobTool(jobs),
];
