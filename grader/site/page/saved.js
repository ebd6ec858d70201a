// The student's work, in the browser's local storage. Each exercise has one record of format 1.
const FORMAT = 1, MOST_COPIES = 5;
// Sites on one host share their storage, so the key has this site's folder.
const PREFIX = `kata-grader:${new URL(".", location.href).pathname}:`;

export class Saved {
  #unsaved = new Map(); // what the storage refused stays here until the page closes
  #warn;

  constructor(warn, onChangeElsewhere) {
    this.#warn = warn;
    addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && onChangeElsewhere(key.slice(PREFIX.length)));
    addEventListener("beforeunload", (event) => this.#unsaved.size && event.preventDefault());
  }

  record(exercise) {
    const empty = { format: FORMAT, files: {}, copies: [], hints: 0, solved: "" };
    try {
      return { ...empty, ...(this.#unsaved.get(exercise.name) ?? JSON.parse(localStorage.getItem(PREFIX + exercise.name))) };
    } catch {
      return empty;
    }
  }

  change(exercise, changes) {
    const record = { ...this.record(exercise), ...changes };
    try {
      localStorage.setItem(PREFIX + exercise.name, JSON.stringify(record));
      this.#unsaved.delete(exercise.name);
    } catch {
      this.#unsaved.set(exercise.name, record);
      this.#warn("This browser refuses to save your work. Press “Download my work” before you close this page.");
    }
  }

  // A file that the student has not changed follows the newest stub.
  files(exercise) {
    const { files } = this.record(exercise);
    return Object.fromEntries(Object.entries(exercise.stubs).map(([file, stub]) => [file, files[file] ?? stub]));
  }

  // Work in a file that the exercise no longer has, for example because it was renamed.
  formerFiles(exercise) {
    return Object.fromEntries(Object.entries(this.record(exercise).files).filter(([file]) => !(file in exercise.stubs)));
  }

  write(exercise, texts) {
    const all = Object.entries({ ...this.record(exercise).files, ...texts });
    const files = Object.fromEntries(all.filter(([file, text]) => text !== exercise.stubs[file]));
    this.change(exercise, { files, solved: "" });
  }

  // Like `write`, but what is replaced stays among the earlier copies. Returns whether any was.
  replace(exercise, texts) {
    const files = this.files(exercise);
    if (Object.entries(texts).every(([file, text]) => files[file] === text)) return false;
    const isStarted = this.stateOf(exercise) !== "waiting";
    if (isStarted) {
      const others = this.record(exercise).copies.filter((copy) => JSON.stringify(copy.files) !== JSON.stringify(files));
      this.change(exercise, { copies: [{ time: Date.now(), files }, ...others].slice(0, MOST_COPIES) });
    }
    this.write(exercise, texts);
    return isStarted;
  }

  stateOf(exercise) {
    const { files, solved } = this.record(exercise);
    return solved === exercise.version ? "solved" : Object.keys(files).length ? "started" : "waiting";
  }

  // Also has the work on exercises that the site no longer lists, so that none of it is lost.
  everything(exercises) {
    let keys = [];
    try {
      keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    } catch {}
    const work = keys.map((key) => key.slice(PREFIX.length)).map((name) => [name, this.record({ name }).files]);
    return Object.fromEntries([...work, ...exercises.map((each) => [each.name, this.files(each)])]);
  }
}
