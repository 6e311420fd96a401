// What is typed into a form outlives live updates and page loads in this tab, until the form is taken.
// Passwords are never kept.
const KEPT = "textarea, select, input:not([type=hidden], [type=password])";
const CHOICE = "[type=radio], [type=checkbox]";

const seen = new WeakSet();

export function keepDrafts() {
  addEventListener("input", ({ target: field }) => {
    const ownWords = field.closest("fieldset")?.querySelector("[type=radio][value=words]");
    if (ownWords && field.matches("textarea") && field.value) ownWords.checked = true;
    if (field.form?.method === "post" && field.matches(KEPT)) save(field.form);
  });
  restoreDrafts();
}

// Into each form that is new to the page.
export function restoreDrafts() {
  for (const form of document.querySelectorAll("form[method=post]")) {
    if (seen.has(form)) continue;
    seen.add(form);
    // Whatever was entered before this script came is newer than any draft.
    if (isEdited(form)) save(form);
    else restore(form);
  }
}

export function dropDraft(form) {
  sessionStorage.removeItem(keyOf(form));
  form.reset(); // Or a browser that refills forms on a reload would bring it back.
}

// Says which form it is, whichever copy of it.
export function keyOf(form) {
  const hidden = [...form.querySelectorAll("[type=hidden]:not([name=csrf], [name=once])")];
  return ["draft", form.getAttribute("action"), ...hidden.map((field) => field.value)].join(" ");
}

function fieldsOf(form) {
  return [...form.elements].filter((field) => field.matches(KEPT));
}

function isEdited(form) {
  return fieldsOf(form).some((field) =>
    field.matches(CHOICE) ? field.checked !== field.defaultChecked : field.value !== (field.defaultValue ?? field.value),
  );
}

// With its `once`, so that sending it again after a lost reply is still known for a repeat.
function save(form) {
  const fields = fieldsOf(form).map(({ name, value, checked, defaultValue }) => ({ name, value, checked, defaultValue }));
  sessionStorage.setItem(keyOf(form), JSON.stringify({ fields, once: form.elements.once.value }));
  form.classList.toggle("edited", isEdited(form));
}

function restore(form) {
  const draft = JSON.parse(sessionStorage.getItem(keyOf(form)));
  if (!draft) return;
  for (const field of fieldsOf(form)) {
    // A draft of a setting ends once that setting has changed.
    const kept = draft.fields.find(({ name, defaultValue }) => name === field.name && defaultValue === field.defaultValue);
    if (!kept) continue;
    if (field.matches(CHOICE)) field.checked = kept.checked;
    else field.value = kept.value;
    if (kept.value) field.closest("details")?.toggleAttribute("open", true);
  }
  if (!isEdited(form)) return;
  form.elements.once.value = draft.once;
  form.classList.add("edited");
}
