// Noticing when the user has finished changing one of Gradio's controls, which carry the class "retrains".
// Gradio's own events come either all through a drag, or never for keys.

export function onSettingsChange(container, callback) {
  const listen = (type, handler) =>
    container.addEventListener(type, (event) => event.target.closest(".retrains") && handler(event), true);
  listen("change", callback);
  // Text boxes swallow Enter, and a slider's box moves a number into its range on leaving.
  listen("keydown", ({ key, target }) => key === "Enter" && target.closest(".on-enter") && target.blur());
  listen("blur", ({ target: { validity } }) => (validity?.rangeUnderflow || validity?.rangeOverflow) && callback());
}

/** The server refuses such a file too, but Gradio would not say why. */
export function onOversizeFile(container, limit, callback) {
  const check = (event) => {
    const { name, size } = event.target.files?.[0] ?? {};
    if (!(size > 1e6 * limit())) return;
    event.stopPropagation();
    event.target.value = "";
    callback(`${name} is ${Math.ceil(size / 1e6)} MB, and the page takes up to ${limit()} MB from you.`);
  };
  container.addEventListener("change", check, true);
}
