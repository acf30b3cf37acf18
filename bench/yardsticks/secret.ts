/** What the yardsticks and BullMQ sign with. */
export const SECRET = "a-secret-for-the-benchmark";
