/** A new element. Strings among the children become text, never markup. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A copy of what Gradio hands over, which is slow to read and changes under its reader. */
export const plain = (value) => JSON.parse(JSON.stringify(value));

export const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

export const saveEncoded = ({ file, content }) => saveFile(file, bytesOf(content));

export function saveFile(name, content) {
  const link = make("a", { download: name, href: URL.createObjectURL(new Blob([content])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The page's current colours and scale, for what is painted rather than styled. */
export function readTheme(element) {
  const style = getComputedStyle(element);
  const names = ["paper", "ink", "soft", "line", "grid", "wash", "poor"];
  const colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
  return { ...colours, large: Number(style.getPropertyValue("--large") || 1) };
}
