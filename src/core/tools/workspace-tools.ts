import type { Jobs } from "../workspace/jobs";
import type { Workspace } from "../workspace/workspace";
import { codeTool } from "./code";
import { editFileTool } from "./edit-file";
import { jobTool } from "./job";
import { listFilesTool } from "./list-files";
import { readFileTool } from "./read-file";
import { type CommandSetup, runCommandTool } from "./run-command";
import { searchTool } from "./search";
import type { Tool } from "./tool";
import { webFetchTool } from "./web-fetch";
import { writeFileTool } from "./write-file";

export const workspaceTools = (jobs: Jobs, workspace?: Workspace, commands?: CommandSetup): Tool[] => [
  readFileTool,
  editFileTool,
  writeFileTool,
  listFilesTool,
  searchTool,
  ...(workspace?.editor?.languageServers ? [codeTool(workspace.editor.languageServers)] : []),
  runCommandTool(jobs, commands),
  jobTool(jobs),
  webFetchTool,
];
