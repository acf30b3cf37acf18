const encoder = new TextEncoder();

/** In workerd this is several times quicker than `Buffer.from`, which `node:crypto` would call on a string. */
export const utf8 = (text: string): Uint8Array => encoder.encode(text);
