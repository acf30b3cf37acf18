/** Node sends one byte for each character of a header and refuses wider ones. This has it send UTF-8, as a Worker does. */
export const asUtf8 = (headers: [string, string][]) =>
  Object.fromEntries(headers.map(([name, value]) => [name, Buffer.from(value).toString("latin1")]));
