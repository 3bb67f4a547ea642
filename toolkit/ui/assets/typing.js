// A text area sends its text only when it is left, so a reload would lose it. In a form, a pause sends it too.
document.oninput = ({ target }) => {
  if (!target.matches('[class*="st-key-typed-"] textarea')) return;
  clearTimeout(target.pause);
  const send = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
  target.pause = setTimeout(() => target.dispatchEvent(send), 300);
};
