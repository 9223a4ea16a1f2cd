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
