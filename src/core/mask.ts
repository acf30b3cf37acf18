import { invalid } from "./errors.ts";

/** Stands for a secret value in reads and logs. Sent back, it keeps the stored value. */
export const MASK = "********";

/**
 * Half of the mask anywhere, three of its characters at either end, or nothing but what is left of it.
 * Fewer asterisks do occur in real values, such as a password or an `Accept` header. Other dashboards mask with dots.
 */
const PART_OF_MASK = /[*•●]{4}|^\*{3}|\*{3}$|^\*+$/;

/**
 * Refuses a mask that was typed into or partly deleted, which would otherwise be stored as the secret.
 * Where no value is stored, no mask was shown, so what looks like a part of one is the user's own text.
 */
export function refuseEditedMask(field: string, text: string, isStored: boolean): void {
  if (text === MASK || !(text.includes(MASK) || (isStored && PART_OF_MASK.test(text.trim())))) return;
  throw invalid(field, `The value holds part of a mask. Give the whole new value, or ${MASK} to keep the stored one.`);
}

/** For a value that need not be a secret, such as a header's, where one asterisk is a wildcard. Throws for an edited mask. */
export function isMask(field: string, text: string, isStored: boolean): boolean {
  if (text.trim() !== "*") refuseEditedMask(field, text, isStored);
  return text === MASK;
}
