/**
 * Runs a create whose id may be taken by its own result: that of an earlier request with the same idempotency key,
 * or of a write that committed and then threw. `find` looks for it by that id.
 */
export async function createOnce<T>(create: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
  try {
    return await create();
  } catch (error) {
    const made = await find();
    if (made === undefined) throw error;
    return made;
  }
}
