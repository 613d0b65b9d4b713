import { existsSync, readFileSync } from "node:fs";

/** Linux only. */
export function peakMegabytes(pid: number | undefined): number | undefined {
  const status = `/proc/${pid}/status`;
  const kilobytes = existsSync(status) && readFileSync(status, "utf8").match(/VmHWM:\s+(\d+)/)?.[1];
  return kilobytes ? Math.round(Number(kilobytes) / 1024) : undefined;
}
