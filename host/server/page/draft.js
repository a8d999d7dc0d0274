/**
 * Makes what is typed in a form outlast a reload and a new token. After changing a
 * control by script, call the function that this returns.
 * @param {string} key
 * @param {(HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement)[]} controls
 */
export function keepDraft(key, controls) {
  const draft = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  const keep = () => sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(controls.map(({ name, value }) => [name, value]))));
  for (const control of controls) {
    const kept = draft[control.name];
    const onOffer = !(control instanceof HTMLSelectElement) || [...control.options].some(({ value }) => value === kept);
    if (kept !== undefined && onOffer) control.value = kept;
    control.addEventListener("input", keep);
  }
  return keep;
}
