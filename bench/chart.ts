import { whole } from "./table.ts";

const WIDTH = 720;
const LEFT = 96;
const BAR = 22;

/** Groups of horizontal bars, as SVG that reads on light and dark pages alike. */
export function drawChart(groups) {
  const most = Math.max(...groups.flatMap(({ bars }) => Object.values(bars)));
  const parts = [];
  let y = 0;
  for (const { label, bars } of groups) {
    y += 30;
    parts.push(`<text x="12" y="${y}" font-weight="600">Deliveries a second, ${label}</text>`);
    y += 8;
    for (const [name, value] of Object.entries(bars)) {
      const width = Math.round(((WIDTH - LEFT - 70) * value) / most);
      const fill = name === "hookline" ? "#4f46e5" : "#a1a1aa";
      parts.push(
        `<text x="${LEFT - 8}" y="${y + 14}" text-anchor="end">${name === "hookline" ? "Hookline" : name}</text>`,
        `<rect x="${LEFT}" y="${y}" width="${width}" height="${BAR - 4}" rx="2" fill="${fill}"/>`,
        `<text x="${LEFT + width + 6}" y="${y + 14}">${whole(value)}</text>`,
      );
      y += BAR;
    }
  }
  const frame = `viewBox="0 0 ${WIDTH} ${y + 14}" font-family="system-ui, sans-serif" font-size="13" fill="#18181b"`;
  const background = '<rect width="100%" height="100%" rx="6" fill="#fff"/>';
  return `<svg xmlns="http://www.w3.org/2000/svg" ${frame}>\n<title>Deliveries a second</title>\n${background}\n${parts.join("\n")}\n</svg>\n`;
}
