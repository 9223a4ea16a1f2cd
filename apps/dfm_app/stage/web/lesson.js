// The card above the panels that shows the lesson in progress.
import { make } from "./dom.js";
import { room } from "./room.js";

export class LessonCard {
  constructor(element, stage) {
    Object.assign(this, { element, stage, list: element.querySelector("select") });
    this.list.onchange = () => room.teach(Number(this.list.value));
    this.part("previous").onclick = () => room.turnPage(-1);
    this.part("next").onclick = () => room.turnPage(1);
    this.part("close").onclick = () => stage.choose({ lesson: null });
  }

  part(name) {
    return this.element.querySelector(`.${name}`);
  }

  render() {
    const { lessons } = room;
    const place = lessons.findIndex(({ name }) => name === this.stage.options.lesson);
    if (place === this.place) return;
    this.place = place;
    this.element.hidden = place < 0;
    if (place < 0) return;
    this.list.replaceChildren(...lessons.map(({ title }, value) => make("option", { value }, `${value + 1}. ${title}`)));
    this.list.value = place;
    for (const name of ["text", "equation", "task"]) this.part(name).textContent = lessons[place][name];
    this.part("previous").disabled = place === 0;
    this.part("next").disabled = place === lessons.length - 1;
  }
}
