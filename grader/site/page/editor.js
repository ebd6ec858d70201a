// The editor, and the same colours for the code in a lesson.
import * as cm from "./codemirror.js";

const markLine = cm.StateEffect.define();
const markedLine = cm.StateField.define({
  create: () => cm.Decoration.none,
  update(marks, change) {
    const line = change.effects.find((effect) => effect.is(markLine))?.value;
    if (line) return cm.Decoration.set(cm.Decoration.line({ class: "marked" }).range(line.from));
    return change.docChanged ? cm.Decoration.none : marks;
  },
  provide: (field) => cm.EditorView.decorations.from(field),
});

export class Editor {
  #view; #onChange;

  constructor(parent, onChange) {
    this.#view = new cm.EditorView({ parent });
    this.#onChange = onChange;
  }

  open(file, text, isReadOnly) {
    const label = `${file}. To leave the editor, press Escape and then Tab.`;
    // Ctrl+Enter runs the checks, so it must not add a line too.
    const keys = [{ key: "Mod-Enter", run: () => true }, ...cm.closeBracketsKeymap, ...cm.defaultKeymap];
    const python = [cm.pythonLanguage, cm.indentOnInput(), cm.closeBrackets(), cm.bracketMatching()];
    const extensions = [
      file.endsWith(".py") ? python : cm.EditorView.lineWrapping,
      cm.lineNumbers(),
      cm.history(),
      cm.highlightSpecialChars(),
      cm.indentUnit.of("    "),
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.keymap.of([...keys, ...cm.historyKeymap, cm.indentWithTab]),
      cm.EditorState.readOnly.of(isReadOnly),
      cm.EditorView.contentAttributes.of({ "aria-label": label }),
      cm.EditorView.updateListener.of(({ docChanged, state }) => docChanged && this.#onChange(file, state.doc.toString())),
      markedLine,
    ];
    this.#view.setState(cm.EditorState.create({ doc: text, extensions }));
  }

  mark(number) {
    const { doc } = this.#view.state, line = doc.line(Math.min(number, doc.lines));
    this.#view.dispatch({ effects: markLine.of(line) });
    const { scrollDOM } = this.#view, top = this.#view.lineBlockAt(line.from).top - scrollDOM.scrollTop;
    if (top < 0 || top > scrollDOM.clientHeight - 30) scrollDOM.scrollTop += top - scrollDOM.clientHeight / 2;
  }

  focus() {
    this.#view.focus();
  }

  indent(isMore) {
    (isMore ? cm.indentMore : cm.indentLess)(this.#view);
    this.focus();
  }
}

export function colour(code) {
  const text = code.textContent, pieces = [];
  const add = (piece, className) => pieces.push(Object.assign(document.createElement("span"), { className, textContent: piece }));
  cm.highlightCode(text, cm.pythonLanguage.parser.parse(text), cm.classHighlighter, add, () => pieces.push("\n"));
  code.replaceChildren(...pieces);
}
