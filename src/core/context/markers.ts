const IMITATION = /<(?=\s*\/?\s*(?:carryover|user-message))/gi;

/** Marks text as coming from Carryover. Nothing inside can close the mark, or pass for the user's words. */
export const fromCarryover = (kind: string, text: string): string =>
  `<carryover kind="${kind}">\n${text.replace(IMITATION, "&lt;")}\n</carryover>`;

export const fromUser = (id: number, status: string, text: string): string =>
  `<user-message id="${id}" status="${status}">\n${text}\n</user-message>`;

export const recallHint = (id: number): string => `recall id ${id}`;
