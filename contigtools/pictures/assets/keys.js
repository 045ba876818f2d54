// The keyboard. Its keys work wherever the focus is, except where they type.
function addKeys(page) {
  const { music, sheet, edits, panel, lists } = page;
  const focusSheet = () => sheet.strip.focus({ preventScroll: true, focusVisible: false });

  function actionFor({ key, code, shiftKey, ctrlKey, metaKey, altKey, repeat, target }) {
    const step = shiftKey ? -1 : 1;
    const isTyping = target.matches("input[type=text]");
    key = key.toLowerCase();
    if (altKey) return undefined;
    if (ctrlKey || metaKey) {
      if (key === "s") return () => repeat || page.saver.save();
      if (isTyping && target.value) return undefined;
      return { z: () => (shiftKey ? edits.redo() : edits.undo()), y: () => edits.redo() }[key];
    }
    if (key === "escape") return target === sheet.strip ? () => page.select([]) : focusSheet;
    if (isTyping || (key.startsWith("arrow") && target.matches("select, [type=range]"))) return undefined;
    if (key === " " && target.matches("[type=checkbox]")) return undefined; // Enter does not tick one
    const digit = /^(?:Digit)?(\d)$/.exec(/\d/.test(key) ? key : code)?.[1]; // by place too, as on AZERTY
    if (digit) return () => (+digit ? panel.pinByKey(digit) : panel.pin(0));
    return {
      arrowright: () => page.walk((note) => music.along(note, 1), shiftKey),
      arrowleft: () => page.walk((note) => music.along(note, -1), shiftKey),
      arrowup: () => page.walk((note) => music.across(note, -1)),
      arrowdown: () => page.walk((note) => music.across(note, 1)),
      r: () => panel.pinByKey("R"),
      l: () => panel.pinByKey("L"),
      x: () => repeat || panel.swap(),
      u: () => lists.doubts.step(step),
      w: () => lists.errors.step(step),
      c: () => lists.changes.step(step),
      s: () => page.options.solo(),
      " ": () => repeat || page.transport.toggle(),
    }[key];
  }

  addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  // Firefox presses a button when Space comes up, whatever was done when it went down.
  addEventListener("keyup", (event) => {
    if (event.key === " " && actionFor(event)) event.preventDefault();
  });

  // A control that was worked with the pointer gives the keys back to the music.
  let isPointing = false;
  addEventListener("keydown", () => (isPointing = false), true);
  addEventListener("pointerdown", () => (isPointing = true), true);
  const giveBack = (selector) => (event) => isPointing && event.target.closest(selector) && focusSheet();
  addEventListener("click", giveBack("button:not(.swap *), summary, [type=range], [type=checkbox]"));
  addEventListener("change", giveBack("select"));
  focusSheet();
}
