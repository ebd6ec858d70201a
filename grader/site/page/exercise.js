// One exercise: its lesson, hints and files, and the buttons that run the student's code.
import { byId, linkTo, make, notice } from "./dom.js";
import { colour, Editor } from "./editor.js";
import { Stopped } from "./python.js";

const LONGEST_SCREEN = 50_000;
const WELCOME = "Press Run, or Ctrl+Enter, to check your code. To leave the editor by keyboard, press Escape and then Tab.";

export class ExerciseView {
  #exercise; #file; #next; #running;

  constructor(course, saved, python, onProgress) {
    Object.assign(this, { course, saved, python, onProgress });
    this.editor = new Editor(byId("editor"), (file, text) => this.#edited(file, text));
    const actions = {
      run: () => this.#check("run"),
      play: () => this.#play(),
      stop: () => python.stop(),
      reset: () => this.#replace(this.#exercise.stubs),
      hint: () => this.#showHints(1),
      indent: () => this.editor.indent(true),
      dedent: () => this.editor.indent(false),
      skip: (event) => (event.preventDefault(), this.#showPane("code"), this.editor.focus()),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    for (const button of byId("panes").children) button.onclick = () => this.#showPane(button.dataset.pane);
    byId("copies").onchange = ({ target }) => this.#replace(saved.record(this.#exercise).copies[target.value].files);
    byId("game").onsubmit = (event) => (event.preventDefault(), this.#sendLine());
    addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && this.#exercise) this.#check("run");
    });
  }

  show(exercise) {
    this.leave();
    const { exercises } = this.course, at = exercises.indexOf(exercise);
    [this.#exercise, this.#next, this.#file] = [exercise, exercises[at + 1], Object.keys(exercise.stubs)[0]];
    byId("lesson").innerHTML = exercise.lesson;
    if (!byId("lesson").querySelector("h1")) byId("lesson").prepend(make("h1", {}, exercise.title));
    byId("lesson").querySelectorAll(".language-python, .language-pycon").forEach(colour);
    for (const [id, other, arrow] of [["previous", exercises[at - 1], "← $"], ["next", this.#next, "$ →"]]) {
      Object.assign(byId(id), other ? { href: linkTo(other), textContent: arrow.split("$").join(other.title) } : {}, { hidden: !other });
    }
    byId("play").hidden = !exercise.has_demo;
    this.#showOutput(make("p", { className: "muted" }, WELCOME));
    this.#showHints(0);
    this.#showPane("lesson");
    this.reload(exercise.name);
    byId("lesson-pane").scrollTop = 0;
    byId("lesson-pane").focus({ preventScroll: true });
  }

  leave() {
    if (this.#running === "play") this.python.stop();
    this.#exercise = undefined;
  }

  // Show the saved files, which another tab may have changed.
  reload(name) {
    const exercise = this.#exercise;
    if (name !== exercise?.name) return;
    const own = this.saved.files(exercise), texts = { ...own, ...exercise.to_read, ...this.saved.formerFiles(exercise) };
    byId("files").replaceChildren(...Object.keys(texts).map((file) => {
      const button = make("button", { type: "button", ariaCurrent: `${file === this.#file}` }, file);
      if (!(file in own)) button.append(make("span", { className: "muted" }, " (to read)"));
      button.onclick = () => (this.#open(file), this.editor.focus());
      return button;
    }));
    this.editor.open(this.#file, texts[this.#file], !(this.#file in own));
    const copies = this.saved.record(exercise).copies.map((copy, index) => new Option(new Date(copy.time).toLocaleString(), index));
    byId("copies").replaceChildren(Object.assign(new Option("Earlier copies", "", true, true), { disabled: true }), ...copies);
    byId("copies").hidden = !copies.length;
  }

  #open(file) {
    this.#file = file;
    this.reload(this.#exercise.name);
  }

  #edited(file, text) {
    this.saved.write(this.#exercise, { [file]: text });
    byId("result").classList.add("outdated");
    this.onProgress();
  }

  #replace(texts) {
    if (this.saved.replace(this.#exercise, texts)) notice("Your code was replaced. What you had before is under “Earlier copies”.");
    this.reload(this.#exercise.name);
    this.onProgress();
  }

  #showPane(pane) {
    byId("exercise").dataset.pane = pane;
    for (const button of byId("panes").children) button.ariaCurrent = `${button.dataset.pane === pane}`;
    scrollTo(0, 0);
  }

  #showHints(more) {
    const { hints } = this.#exercise, count = Math.min(this.saved.record(this.#exercise).hints + more, hints.length);
    if (more) this.saved.change(this.#exercise, { hints: count });
    byId("hints").replaceChildren(...hints.slice(0, count).map((html, index) =>
      make("div", { className: "hint" }, make("b", {}, `Hint ${index + 1}`), make("div", { innerHTML: html }))));
    Object.assign(byId("hint"), { textContent: `Show hint ${count + 1} of ${hints.length}`, hidden: count === hints.length });
  }

  #showOutput(...elements) {
    byId("result").replaceChildren(...elements);
    byId("result").classList.remove("outdated");
    byId("result").scrollTop = 0;
    byId("result").hidden = !(byId("game").hidden = elements.length > 0);
  }

  // Returns the reply, or nothing if it failed or the student has gone to another exercise.
  async #request(action, listen) {
    const exercise = this.#exercise, files = this.saved.files(exercise);
    const say = (text) => (byId("state").textContent = text);
    let check = "";
    this.#running = action;
    byId("run").ariaDisabled = byId("play").ariaDisabled = "true";
    say(this.python.isReady ? "" : "Python is starting...");
    try {
      const reply = await this.python.request(action, { work: { [exercise.name]: files } }, (kind, text) => {
        if (kind === "begin") say(action === "play" ? "" : "Running..."), (byId("stop").hidden = false);
        if (kind === "explaining") say("Looking for the faulty line...");
        if (kind === "check") check = text;
        if (exercise === this.#exercise) listen(kind, text);
      });
      const isCurrent = JSON.stringify(files) === JSON.stringify(this.saved.files(exercise));
      if (reply.result && isCurrent) this.saved.change(exercise, { solved: reply.result.status === "passed" ? exercise.version : "" });
      this.onProgress();
      return exercise === this.#exercise ? { ...reply, isCurrent } : undefined;
    } catch (error) {
      const where = check ? `\nThis happened in the check “${check}”, so this run has no result.` : "";
      if (exercise !== this.#exercise) return;
      if (action === "play" && error instanceof Stopped) this.#print("\nStopped.\n");
      else this.#showOutput(make("pre", { className: "note" }, error.message + where));
    } finally {
      this.#running = byId("run").ariaDisabled = byId("play").ariaDisabled = null;
      byId("stop").hidden = byId("line").hidden = true;
      say("");
    }
  }

  async #check(action) {
    if (this.#running === "play") return this.python.stop();
    if (this.#running) return;
    this.#showPaneIfHidden();
    const reply = await this.#request(action, (kind, text) => {
      if (kind === "stopping" && action === "run") this.#showOutput(make("pre", {}, text), make("p", {}, "The other checks are still running."));
    });
    if (!reply) return;
    const result = make("div", { innerHTML: reply.html });
    this.#showOutput(result);
    byId("result").classList.toggle("outdated", !reply.isCurrent);
    byId("state").textContent = reply.result.status === "passed" ? "Passed." : "Not passed yet.";
    result.querySelector("[data-explain]")?.addEventListener("click", () => this.#check("explain"));
    const link = result.querySelector("[data-next]");
    if (link && this.#next) Object.assign(link, { href: linkTo(this.#next), textContent: `Next: ${this.#next.title} →` });
    for (const root of result.querySelectorAll(".stepper")) showStepper(root, JSON.parse(root.dataset.explanation));
    const [file, line] = reply.line ?? [];
    if (reply.isCurrent && file in this.#exercise.stubs) {
      if (file !== this.#file) this.#open(file);
      this.editor.mark(line);
    }
    const explanation = result.querySelector(".explanation");
    (explanation ?? result.firstElementChild).scrollIntoView({ block: explanation ? "start" : "nearest" });
    if (action === "explain") (result.querySelector(".stepper button") ?? byId("result")).focus({ preventScroll: true });
  }

  #showPaneIfHidden() {
    if (!byId("code-pane").offsetParent) this.#showPane("code");
  }

  async #play() {
    if (this.#running) return;
    byId("screen").textContent = "";
    this.#showOutput();
    const reply = await this.#request("play", (kind, text) => {
      if (kind === "print") this.#print(text);
      if (kind === "input") (byId("line").hidden = false), byId("line").focus();
    });
    if (reply) this.#print(`\n${reply.message.trim() || "The game has ended."}\n`);
  }

  #print(text) {
    const screen = byId("screen");
    screen.textContent = (screen.textContent + text).slice(-LONGEST_SCREEN);
    screen.scrollTop = screen.scrollHeight;
  }

  #sendLine() {
    const line = `${byId("line").value}\n`;
    if (this.python.giveLine(line)) this.#print(line), (byId("line").value = "");
  }
}
