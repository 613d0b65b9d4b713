export type { FakeApiOptions, FakeRequest, Scripted } from "./options";
export { OVERFLOW_WORDINGS, type OverflowWording } from "./overflow";
export { countTokens } from "./prompt";
export {
  broken,
  call,
  cutCall,
  type FakeReply,
  hold,
  httpError,
  say,
  stopped,
  summary,
  think,
  together,
} from "./replies";
export { type FakeApi, startFakeApi } from "./server";
